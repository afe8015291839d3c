#pragma once

#include <atomic>

#include <netpark/io/conn.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/detail/task_record.hpp>
#include <netpark/runtime/job.hpp>

namespace netpark::http {

/// Cancels a handler's task when its client has gone: at once after a reset, and after a FIN once
/// nothing has been sent for a while.
///
/// It takes a task, which starts only when the handler has had to wait and the request's body has
/// been read. So a quick handler pays nothing, and the watch never stands before a read of the
/// body.
class DepartureWatch final : private netpark::detail::ParkListener {
 public:
  /// For the task that runs the handler.
  DepartureWatch(const Conn& conn, Clock::duration after_half_close) noexcept
      : conn_(conn),
        after_half_close_(after_half_close),
        task_(*netpark::detail::this_thread.task) {}
  DepartureWatch(const DepartureWatch&) = delete;
  DepartureWatch& operator=(const DepartureWatch&) = delete;
  ~DepartureWatch() = default;

  void begin(bool has_read_body) noexcept {
    conditions_met_.store(has_read_body ? one_met : none_met, std::memory_order_relaxed);
    netpark::detail::this_thread.park_listener = this;
  }
  /// For whichever task has read it, once.
  void note_end_of_body() noexcept { meet_condition(); }

  /// If this is true, await `join`.
  [[nodiscard]] bool end() noexcept {
    netpark::detail::this_thread.park_listener = nullptr;
    const bool has_begun = conditions_met_.load(std::memory_order_relaxed) == both_met;
    conditions_met_.store(over, std::memory_order_relaxed);
    return has_begun;
  }
  Task<> join();

 private:
  // The conditions are that the handler has waited, and that the body has been read.
  static constexpr int none_met = 0;
  static constexpr int one_met = 1;
  static constexpr int both_met = 2;
  static constexpr int over = 3;  // Or more: it never starts.

  void before_parking() noexcept override { meet_condition(); }
  void meet_condition() noexcept;
  Task<> watch();

  const Conn& conn_;
  Clock::duration after_half_close_;
  netpark::detail::TaskRecord& task_;
  std::atomic<int> conditions_met_{over};
  Job<> job_;
};

}  // namespace netpark::http
