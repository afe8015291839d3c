#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/runtime/diagnostics.hpp>
#include <netpark/runtime/job.hpp>
#include <netpark/runtime/options.hpp>

#include "runtime/monitor.hpp"
#include "runtime/thread_pool.hpp"
#include "runtime/worker.hpp"

namespace netpark::detail {

/// One runtime: its workers, their threads, and what they share.
///
/// It runs until `drain`, and closes at the first moment after that when it has no task. Its
/// workers then stop, and it admits no more.
class Scheduler final : public ListNode<Scheduler>, private Sleeper {
 public:
  /// With `lend_caller`, the first worker gets no thread, and waits for `serve_on_caller`.
  Scheduler(const RuntimeOptions& options, bool lend_caller);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  /// The calling thread's, or else the one that the process keeps in the background.
  static Scheduler& current() {
    return this_thread.scheduler != nullptr ? *this_thread.scheduler : background();
  }
  static Scheduler& of(const TaskRecord& task) {
    Scheduler* scheduler = task.home.load(std::memory_order_acquire)->scheduler();
    return scheduler != nullptr ? *scheduler : background();
  }
  static void for_each(const std::function<void(Scheduler&)>& visit);

  /// Throws if the runtime has closed, or if there is no such worker.
  /// A task that is `held_back` does not run until it is woken.
  [[gnu::always_inline]] void spawn(TaskRecord& task, std::size_t worker, bool held_back = false) {
    Home* const here = this_thread.home;
    const bool stays =
        this_thread.scheduler == this && here != nullptr && worker == any_worker && !task.bound;
    const bool admitted = stays && !held_back ? here->admit(task, Home::Place::next)
                                              : admit_elsewhere(task, worker, held_back);
    if (!admitted) [[unlikely]] {
      misuse("a task was started on a netpark::Runtime that has shut down");
    }
  }
  /// The driver that a descriptor joins on its first use, by a task that may be `bound`.
  poll::Driver& driver_for(bool bound) noexcept;

  void serve_on_caller();
  void drain() noexcept;
  void cancel_tasks() noexcept;
  /// True if no task had to be cancelled.
  bool shutdown(Deadline grace);

  // For the workers.

  void close_if_drained() noexcept {
    if (draining_.load(std::memory_order_relaxed)) close_if_empty();
  }
  [[nodiscard]] bool is_closed() const noexcept { return closed_.load(std::memory_order_relaxed); }
  void enter_idle() noexcept { idle_workers_.fetch_add(1); }
  void leave_idle() noexcept;
  [[nodiscard]] bool is_idle() const noexcept { return idle_workers_.load() == workers_.size(); }
  [[nodiscard]] bool has_idle_cpu() const noexcept {
    return workers_.size() - idle_workers_.load(std::memory_order_relaxed) < cpu_count_;
  }
  [[nodiscard]] std::size_t cpu_count() const noexcept { return cpu_count_; }
  /// Waking this wakes one idle worker, if there is any.
  [[nodiscard]] Sleeper& thieves() noexcept { return *this; }
  [[nodiscard]] Home* find_victim(const Worker& thief) const noexcept;

  // The virtual clock.

  /// Null if the clock is real.
  [[nodiscard]] const std::atomic<Clock::time_point>* virtual_now() const noexcept {
    return options_.virtual_clock ? &virtual_now_ : nullptr;
  }
  [[nodiscard]] bool can_skip_to(Clock::time_point time) const noexcept {
    return options_.virtual_clock && time != Clock::time_point::max() && clock_holds_ == 0;
  }
  void skip_to(Clock::time_point time) noexcept {
    virtual_now_ = std::max(time, virtual_now_.load());
  }
  /// The virtual clock stands still from a `blocking` call's start until its task has resumed.
  void hold_clock() noexcept { ++clock_holds_; }
  void release_clock() noexcept { --clock_holds_; }

  /// With every default and override applied.
  [[nodiscard]] const RuntimeOptions& options() const noexcept { return options_; }
  [[nodiscard]] bool shares_tasks() const noexcept {
    return options_.scheduling == Scheduling::stealing && options_.workers > 1;
  }
  [[nodiscard]] const std::vector<std::unique_ptr<Worker>>& workers() const noexcept {
    return workers_;
  }
  [[nodiscard]] Monitor& monitor() noexcept { return monitor_; }
  [[nodiscard]] ThreadPool& blocking_pool() noexcept { return blocking_pool_; }
  /// Lets a helper thread use every CPU, whichever thread started it.
  void unpin_this_thread() const;
  void add_stats_to(Stats& stats) const;

 private:
  static Scheduler& background();

  void wake() noexcept override;
  bool admit_elsewhere(TaskRecord& task, std::size_t worker, bool held_back);
  Home& home_for(const TaskRecord& task, std::size_t worker);
  Home& home_for_fiber(Home& here) noexcept;
  Worker& next_in_turn() noexcept;
  void run_worker(Worker& worker);
  void close_if_empty() noexcept;
  void join() noexcept;

  const std::size_t cpu_count_;
  const RuntimeOptions options_;
  const std::vector<unsigned> cpus_;  // Empty unless workers are pinned to them.
  std::vector<std::unique_ptr<Worker>> workers_;
  std::atomic<bool> draining_{false};
  std::atomic<bool> closed_{false};

  alignas(64) std::atomic<std::size_t> idle_workers_{0};
  std::atomic<std::size_t> turn_{0};
  std::atomic<Clock::time_point> virtual_now_{std::chrono::steady_clock::now()};
  std::atomic<std::size_t> clock_holds_{0};

  std::mutex close_mutex_;
  std::condition_variable has_closed_;
  std::mutex join_mutex_;
  bool joined_ = false;
  std::vector<std::thread> threads_;
  Monitor monitor_{*this};
  ThreadPool blocking_pool_;
};

}  // namespace netpark::detail
