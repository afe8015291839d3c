#pragma once

// A worker is a home, a driver and the loop that serves them. One thread holds it at a time: its
// founder, or a spare that stands in while the founder is stuck in a task.
//
// The state word says "in the runtime" or "in task number N". Only a worker in the second state can
// be taken over, and the word and the holder change only under the home's lock. So:
//
//   - In the runtime, the holder uses the driver and fires timers freely.
//   - In a task, a thread uses the driver only under the lock, having checked that it is still the
//     holder. If it is not, it takes the path of any other thread: plain calls.
//   - Allocator caches belong to threads. All else, the unsent batch too, goes with the worker.

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <netpark/runtime/detail/task_record.hpp>

#include "base/counter.hpp"
#include "poll/driver.hpp"
#include "runtime/home.hpp"
#include "runtime/pacer.hpp"
#include "runtime/parker.hpp"
#include "runtime/spinner.hpp"
#include "sys/process.hpp"

namespace netpark::detail {

/// When and why the monitor took a worker from a thread.
struct Replacement {
  std::chrono::steady_clock::time_point time;
  bool was_blocked = false;
};

/// A thread that can hold a worker. That worker's lock guards this.
struct WorkerThread {
  sys::ThreadId id{};
  std::optional<Replacement> replacement;
};

class Worker final : private Sleeper {
 public:
  static constexpr std::uint64_t in_runtime = 0;

  Worker(Scheduler& scheduler, std::size_t index);

  /// Serves on the calling thread, as the founder, until the runtime closes.
  void run();
  /// Serves on a spare's thread until it loses the worker.
  void stand_in(WorkerThread& spare);
  /// Moves other runtimes' operations to other drivers. Every thread has left.
  void retire() noexcept;

  /// Puts `operation` in the next batch, if the calling thread still holds this worker.
  bool try_batch(poll::Operation& operation) noexcept;
  /// Delivers them before a coming batch, in order. For any thread of this runtime.
  void defer(poll::Operations operations) noexcept;
  /// For a long task: with no monitor, nobody else would fire them, or can be doing so.
  void fire_timers_if_unwatched() noexcept;
  /// Corrects what the monitor would log of the calling thread's task.
  void note_origin(const Origin& origin) noexcept;

  // For the monitor.

  struct Stuck {
    sys::ThreadId thread;
    Origin origin;
  };

  [[nodiscard]] std::uint64_t state() const noexcept { return state_.get(); }
  /// Makes the holder look at the clock after its current task.
  void nudge() noexcept { nudged_.store(true, std::memory_order_relaxed); }
  /// No value if the worker has left that task.
  std::optional<Stuck> inspect(std::uint64_t task_number) noexcept;
  /// Gives the worker to `spare`, if it is still in that task.
  bool take_over(std::uint64_t task_number, WorkerThread& spare, const Replacement& why) noexcept;

  /// Whether any thread is in one of its tasks. The caller holds the home's lock.
  [[nodiscard]] bool is_in_task_locked() const noexcept {
    return state() != in_runtime || displaced_ != 0;
  }
  [[nodiscard]] bool is_idle() const noexcept { return idle_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::size_t index() const noexcept { return index_; }
  [[nodiscard]] std::uint64_t steals() const noexcept { return steals_.get(); }
  [[nodiscard]] Home& home() const noexcept { return *home_; }
  [[nodiscard]] poll::Driver& driver() noexcept { return driver_; }

 private:
  using RealTime = std::chrono::steady_clock::time_point;

  /// True if the runtime has closed; false if the thread has lost the worker.
  bool serve(WorkerThread& self);
  /// No value if the thread has lost the worker.
  std::optional<Progress> run_tasks(WorkerThread& self, unsigned most) noexcept;
  void account(Progress progress, std::chrono::nanoseconds elapsed) noexcept;
  void deliver_deferred() noexcept;
  void poll(poll::Timeout timeout);
  bool steal() noexcept;
  void idle(bool is_founder);
  /// True if it has found work.
  bool spin(bool is_founder);
  [[nodiscard]] bool spinning_helps() const noexcept;
  poll::Timeout time_to_sleep(Clock::time_point next_timer);
  void trim_pool() noexcept;
  [[nodiscard]] bool has_work(bool is_founder) const noexcept;

  void take_back();
  bool hand_back() noexcept;

  void wake() noexcept override { driver_.wake(); }

  Scheduler& scheduler_;
  const std::size_t index_;
  poll::Driver driver_;
  Home::Lease home_;
  WorkerThread founder_;
  Parker founder_parker_;

  // Written under the home's lock.
  WorkerThread* holder_ = &founder_;
  Counter state_;
  std::uint64_t tasks_run_ = 0;
  unsigned displaced_ = 0;  // Threads that lost the worker, and are still in their task.
  Origin running_;          // Only if the monitor logs.
  std::atomic<bool> founder_is_back_{false};
  poll::Operations deferred_;
  std::atomic<bool> has_deferred_{false};

  // The holder's, in the runtime.
  Pacer pacer_;
  Spinner spinner_;
  RealTime now_;
  RealTime last_poll_;
  RealTime next_trim_ = RealTime::max();
  Counter steals_;

  std::atomic<bool> nudged_{false};
  std::atomic<bool> idle_{false};
};

}  // namespace netpark::detail
