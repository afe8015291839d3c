#pragma once

// A home is the part of a worker that other threads may touch: its run queue, its timers, the tasks
// that last ran there, and whether it sleeps. One lock guards all of it, so going to sleep cannot
// race with a wake-up. That lock is biased to the worker's thread, and nothing is called under it.
// A plain thread in `wait` has a home too.
//
// A task's own lock is a flag that is tested and set under its home's lock, and so costs no atomic
// instruction either. It guards the task's wait, its cancellation and its end. Task locks nest from
// the awaiting task to the awaited, and come before every source's lock.
//
// Homes are reused and never freed, so a `Job` can lock its task after the runtime has gone.

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/runtime/detail/biased_lock.hpp>
#include <netpark/runtime/detail/task_record.hpp>
#include <netpark/runtime/detail/timer.hpp>

#include "base/counter.hpp"
#include "runtime/parker.hpp"
#include "runtime/run_queue.hpp"
#include "runtime/timer_wheel.hpp"

namespace netpark::detail {

/// How readily a worker's tasks go to idle workers. Moving a task costs more than a short one runs.
enum class Sharing : std::uint8_t {
  none,
  between_tasks,  ///< They may be stolen, and the worker wakes a thief when it looks up.
  at_once,        ///< Each push wakes a thief.
};

class alignas(64) Home {
 public:
  /// Returns the home to the pool. It has no tasks and no timers.
  struct Release {
    void operator()(Home* home) const noexcept;
  };
  using Lease = std::unique_ptr<Home, Release>;

  /// `scheduler` is null for a plain thread. Tasks move only between homes that are `shared`.
  static Lease lease(Scheduler* scheduler, bool shared);

  [[nodiscard]] Scheduler* scheduler() const noexcept { return scheduler_; }
  [[nodiscard]] bool can_run(const TaskRecord& task) const noexcept {
    const Home* home = task.home.load(std::memory_order_relaxed);
    return home == this || (team_ == home->team_ && !task.bound);
  }

  /// For the worker, whose state it guards too.
  BiasedLock& lock() noexcept { return lock_; }

  // A task's lock.

  [[gnu::always_inline]] static void lock_task(TaskRecord& task) noexcept {
    if (!try_lock_task(task)) lock_task_contended(task);
  }
  static void unlock_task(TaskRecord& task) noexcept {
    task.locked.store(false, std::memory_order_release);  // To `is_unlocked_here`.
  }

  // A task's life.

  enum class Place : std::uint8_t { next, last, nowhere };

  /// Makes this a new task's home, and queues it. False if the runtime has closed.
  [[gnu::always_inline]] bool admit(TaskRecord& task, Place place) noexcept {
    Sleeper* sleeper = nullptr;
    {
      const BiasedLock::Guard lock(lock_);
      if (phase_ != Phase::open) [[unlikely]] {
        if (phase_ == Phase::closed) return false;
        if (!task.is_child) task.start_cancelled(Errc::cancelled);
      }
      task.home.store(this, std::memory_order_relaxed);
      residents_.push_front(task);
      arrivals_.add();
      if (task.bound) [[unlikely]]
        bound_population_.add();
      sleeper = enqueue_locked(task, place);
    }
    if (sleeper != nullptr) wake(*sleeper);
    return true;
  }

  [[gnu::always_inline]] void push(TaskRecord& task, Place place) noexcept {
    Sleeper* sleeper = nullptr;
    {
      const BiasedLock::Guard lock(lock_);
      sleeper = enqueue_locked(task, place);
    }
    if (sleeper != nullptr) wake(*sleeper);
  }

  void push_last(TaskRecord& task) noexcept;

  /// The caller holds the lock. `settled` says whether the task may run without `settle`.
  TaskRecord* pop_locked(bool with_bound, bool& settled) noexcept {
    TaskRecord* task = queue_.pop(with_bound);
    settled = task != nullptr && is_unlocked_here(*task);
    if (settled) task->wait = nullptr;
    return task;
  }
  /// Waits until nobody is using the task's last wait, and makes this its home.
  void settle(TaskRecord& task) noexcept;

  /// Marks a task of this home as finished, and returns who is to hear of it.
  [[gnu::always_inline]] JoinListener* finish(TaskRecord& task) noexcept {
    for (Backoff backoff;; backoff.pause()) {
      const BiasedLock::Guard lock(lock_);
      if (task.locked.load(std::memory_order_acquire)) [[unlikely]]
        continue;
      evict_locked(task);
      JoinListener* listener = task.listener;
      // Its `Job` may delete it from here on.
      task.finished.store(true, std::memory_order_release);
      return listener;
    }
  }

  // Sharing.

  void set_sharing(Sharing sharing) noexcept { sharing_.store(sharing, std::memory_order_relaxed); }
  /// A hint, as are the other answers that take no lock.
  [[nodiscard]] Sharing sharing() const noexcept {
    return sharing_.load(std::memory_order_relaxed);
  }
  [[nodiscard]] bool offers_tasks() const noexcept {
    return sharing() != Sharing::none && queue_.has_task(false);
  }
  /// Returns how many it took.
  std::size_t steal_from(Home& victim) noexcept;

  // Timers.

  void arm(Timer& timer, Clock::time_point time) noexcept;
  bool try_disarm(Timer& timer) noexcept;
  void disarm(Timer& timer) noexcept;
  /// Fires a bounded number of those that are due. One thread at a time calls it.
  void fire_timers(Clock::time_point now) noexcept;
  /// What waits are stamped with: when timers were last fired.
  [[nodiscard]] Clock::time_point recent_time() const noexcept {
    return recent_time_.load(std::memory_order_relaxed);
  }

  // Sleep.

  /// Returns the time of the next timer, and from now on wakes `sleeper` for any news. No value
  /// means that there is some already.
  std::optional<Clock::time_point> fall_asleep(Sleeper& sleeper, bool with_bound) noexcept;
  void wake_up() noexcept;
  /// Wakes the worker if it sleeps, and says whether it did.
  bool rouse() noexcept;
  /// Makes the worker look around, now or before it next sleeps.
  void interrupt() noexcept;
  /// A thread that queued the last task may still be waking the worker that has already run it.
  void wait_for_wakers() const noexcept;

  // The whole population.

  /// Calls `visit`, under the task's lock, for each task that lives here throughout.
  void for_each_task(const std::function<void(TaskRecord&)>& visit);
  /// Cancels the tasks that are here, and all that come later.
  void cancel_tasks() noexcept;
  /// Whether that has cancelled any.
  [[nodiscard]] bool has_cut_short() const noexcept { return cut_short_; }
  /// The caller holds the lock.
  void close_locked() noexcept { phase_ = Phase::closed; }

  [[nodiscard]] const RunQueue& queue() const noexcept { return queue_; }
  [[nodiscard]] std::uint64_t population() const noexcept { return arrivals_.less(departures_); }
  [[nodiscard]] std::uint64_t bound_population() const noexcept { return bound_population_.get(); }
  [[nodiscard]] std::uint64_t admitted() const noexcept { return arrivals_.less(immigrants_); }
  [[nodiscard]] std::uint64_t timer_count() const noexcept { return timer_count_.get(); }

 private:
  enum class Phase : std::uint8_t { open, cancelling, closed };

  /// The caller holds the lock, so if this is true, it stays so.
  [[nodiscard]] bool is_unlocked_here(const TaskRecord& task) const noexcept {
    return task.home.load(std::memory_order_relaxed) == this &&
           !task.locked.load(std::memory_order_acquire);
  }

  [[gnu::always_inline]] static bool try_lock_task(TaskRecord& task) noexcept {
    Home& home = *task.home.load(std::memory_order_acquire);
    const BiasedLock::Guard lock(home.lock_);
    if (!home.is_unlocked_here(task)) return false;
    task.locked.store(true, std::memory_order_relaxed);
    return true;
  }
  static void lock_task_contended(TaskRecord& task) noexcept;

  /// Returns whom to `wake` after the lock: the worker, or a thief if the worker is awake.
  [[gnu::always_inline]] Sleeper* enqueue_locked(TaskRecord& task, Place place) noexcept {
    if (place == Place::next) queue_.push_next(task);
    if (place == Place::last) queue_.push_back(task);
    const bool wakes = sleeper_ != nullptr || sharing() == Sharing::at_once;
    return wakes ? take_sleeper_for_locked(task) : nullptr;
  }
  Sleeper* take_sleeper_for_locked(const TaskRecord& task) noexcept;
  Sleeper* take_sleeper_locked() noexcept;
  void wake(Sleeper& sleeper) noexcept;

  void evict_locked(TaskRecord& task) noexcept {
    if (next_to_visit_ == &task) next_to_visit_ = residents_.after(task);
    residents_.remove(task);
    departures_.add();
    if (task.bound) [[unlikely]]
      bound_population_.subtract();
  }
  void cancel_for_shutdown(TaskRecord& locked_task) noexcept;
  bool unlink_locked(Timer& timer) noexcept;

  // Constant during a lease.
  Scheduler* scheduler_ = nullptr;
  const void* team_ = nullptr;

  BiasedLock lock_;  // Guards all that follows, but for the atomics' readers.
  RunQueue queue_;
  Sleeper* sleeper_ = nullptr;
  std::atomic<Sharing> sharing_{Sharing::none};
  bool sleeper_runs_bound_ = false;
  bool interrupted_ = false;
  Phase phase_ = Phase::open;

  List<TaskRecord> residents_;  // The newest first.
  TaskRecord* next_to_visit_ = nullptr;
  // A task that is moving counts in both homes, never in neither.
  Counter arrivals_;
  Counter departures_;
  Counter immigrants_;
  Counter bound_population_;

  std::atomic<Clock::time_point> recent_time_;
  std::atomic<Clock::time_point> next_expiry_{Clock::time_point::max()};
  Counter timer_count_;
  Timer* firing_ = nullptr;
  TimerWheel timers_;

  std::atomic<unsigned> wakers_{0};  // Threads that have left the lock but still use the worker.
  std::atomic<bool> cut_short_{false};
  std::mutex visit_mutex_;
};

/// Holds a task's lock.
class [[nodiscard]] TaskLock {
 public:
  [[gnu::always_inline]] explicit TaskLock(TaskRecord& task) noexcept : task_(task) {
    Home::lock_task(task);
  }
  TaskLock(TaskRecord& task, std::adopt_lock_t /*held*/) noexcept : task_(task) {}
  TaskLock(const TaskLock&) = delete;
  TaskLock& operator=(const TaskLock&) = delete;
  ~TaskLock() { Home::unlock_task(task_); }

 private:
  TaskRecord& task_;
};

/// Queues a parked task: next on the calling thread's worker if it may run there, else at home.
[[gnu::always_inline]] inline void wake(TaskRecord& task) noexcept {
  Home* here = this_thread.home;
  if (here != nullptr && here->can_run(task)) {
    here->push(task, Home::Place::next);
  } else {
    task.home.load(std::memory_order_relaxed)->push_last(task);
  }
}

}  // namespace netpark::detail
