#pragma once

#include <netpark/base/error.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/detail/task_record.hpp>
#include <netpark/runtime/detail/timer.hpp>

namespace netpark::detail {

/// A stretch of the running task that can be cancelled by itself. Scopes nest, and each inherits
/// the cancellation of those around it, unless it is a shield.
class CancelScope {
 public:
  CancelScope(const CancelScope&) = delete;
  CancelScope& operator=(const CancelScope&) = delete;

  /// From any thread. Only the first reason counts.
  void cancel(Errc reason) noexcept;

  /// For the task: why work inside the scope was cut off, or `not_cancelled` if none was.
  [[nodiscard]] Errc cut_off_by() const noexcept {
    return task_.cut_off ? task_.cancellation() : not_cancelled;
  }

  /// `cancel_task`, for a caller that holds the task's lock.
  static void cancel_locked(TaskRecord& task, Errc reason) noexcept;
  /// Its first half. Returns the wait that the caller must cancel, if there is one.
  static Wait* mark_cancelled_locked(TaskRecord& task, Errc reason) noexcept;
  /// For the running task: acts on its deadlines without waiting for their timers.
  static void check_deadlines(const TaskRecord& task) noexcept;

 protected:
  explicit CancelScope(bool shields) noexcept;
  ~CancelScope() = default;

  /// The most derived class calls these, so that `on_cancelled` only ever sees a whole object.
  void enter() noexcept;
  void leave() noexcept;

  [[nodiscard]] TaskRecord& task() const noexcept { return task_; }
  /// The caller holds the task's lock.
  [[nodiscard]] Errc effective_reason() const noexcept { return effective_reason_; }

 private:
  /// Runs once, under the task's lock, when the scope becomes cancelled after `enter`.
  virtual void on_cancelled(Errc /*reason*/) noexcept {}
  virtual void check_deadline() noexcept {}

  /// Brings every scope of a locked task up to date, and returns its wait if that is to end.
  static Wait* propagate(TaskRecord& task) noexcept;
  /// Returns the scope beyond the first shield, if there is one.
  static CancelScope* refresh_up_to_shield(const TaskRecord& task, CancelScope& first) noexcept;

  TaskRecord& task_;
  CancelScope* outer_ = nullptr;
  Errc reason_ = not_cancelled;
  Errc effective_reason_ = not_cancelled;
  bool shields_;
  bool outer_cut_off_ = false;
};

/// A scope that cancels itself with `timeout` at a deadline.
class DeadlineScope final : public CancelScope, private Timer {
 public:
  DeadlineScope(Deadline deadline, bool shields) noexcept;
  ~DeadlineScope();

 private:
  void on_expiry() noexcept override { cancel(Errc::timeout); }
  void check_deadline() noexcept override;
};

}  // namespace netpark::detail
