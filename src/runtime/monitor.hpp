#pragma once

// The monitor keeps one slow task from holding up a worker's other tasks.
//
// A signal cannot safely suspend C++ code, but the system can run another thread. So the monitor
// reads each worker's state word every tick, and when it has seen the same task for a millisecond,
// it gives the worker to a spare thread. The stuck thread finishes its task at the system's pace.
//
// A tick costs several microseconds of CPU time, so it ticks every 4 ms until it finds a worker in
// a task. After a take-over it is alert for a while, and both ticks and waits for half a
// millisecond. A thread that is asleep in a system call is not using its CPU, so it is replaced at
// once; after one of those, the monitor ticks every 100 us.
//
// It sleeps while every worker does, so an idle process has no wake-ups.

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/counter.hpp"
#include "base/rate_limit.hpp"
#include "runtime/parker.hpp"
#include "runtime/worker.hpp"

namespace netpark::detail {

class Monitor {
 public:
  explicit Monitor(Scheduler& scheduler) noexcept : scheduler_(scheduler) {}

  void start();
  /// Joins the monitor and its spares. The workers' founders have returned.
  void stop() noexcept;

  /// A worker has woken.
  void notice_activity() noexcept {
    // Sequentially consistent, as is the count of idle workers: we see it dormant, or it sees us.
    if (dormant_.load() && dormant_.exchange(false)) parker_.wake();
  }

  /// The calling thread has finished the task that it was replaced in.
  void notice_return(const Replacement& replacement) noexcept;

  [[nodiscard]] std::uint64_t take_overs() const noexcept { return take_overs_.get(); }
  [[nodiscard]] std::uint64_t spare_count() const noexcept { return spare_count_.get(); }

 private:
  using TimePoint = std::chrono::steady_clock::time_point;

  struct Spare : WorkerThread {
    std::atomic<Worker*> assignment{nullptr};
    Parker parker;
    std::thread thread;
  };

  struct Sighting {
    std::uint64_t state = Worker::in_runtime;
    TimePoint since;
  };

  void run();
  void sleep_while_idle();
  void watch(Worker& worker, Sighting& last, TimePoint now);
  void rescue(Worker& worker, std::uint64_t task_number, const Worker::Stuck& stuck,
              const Replacement& replacement);
  Spare* find_spare();
  void run_spare(Spare& spare);
  void put_back(Spare& spare);

  Scheduler& scheduler_;
  std::atomic<bool> dormant_{false};
  std::atomic<bool> stopping_{false};
  std::atomic<TimePoint> alert_until_;
  std::atomic<TimePoint> blocked_until_;
  Parker parker_;
  std::thread thread_;

  // The monitor thread's.
  std::uint64_t polls_seen_ = 0;
  std::vector<std::unique_ptr<Spare>> spares_;
  Counter spare_count_;
  Counter take_overs_;
  RateLimit logs_{std::chrono::seconds(1)};

  std::mutex idle_spares_mutex_;
  std::vector<Spare*> idle_spares_;
};

}  // namespace netpark::detail
