#include <netpark/runtime/cancellation.hpp>

#include <utility>

#include <netpark/runtime/detail/cancel_scope.hpp>

#include "runtime/home.hpp"
#include "runtime/worker.hpp"

namespace netpark {
namespace detail {

void cancel_task(TaskRecord& task, Errc reason) noexcept {
  const TaskLock lock(task);
  CancelScope::cancel_locked(task, reason);
}

CancelScope::CancelScope(bool shields) noexcept : task_(*this_thread.task), shields_(shields) {}

void CancelScope::enter() noexcept {
  outer_cut_off_ = std::exchange(task_.cut_off, false);
  const TaskLock lock(task_);
  outer_ = std::exchange(task_.scope, this);
  if (!shields_) effective_reason_ = task_.cancellation();
  task_.effective_reason.store(effective_reason_, std::memory_order_relaxed);
}

void CancelScope::leave() noexcept {
  const TaskLock lock(task_);
  task_.scope = outer_;
  const Errc outer_reason = outer_ != nullptr ? outer_->effective_reason_ : task_.reason;
  task_.effective_reason.store(outer_reason, std::memory_order_relaxed);
  // What this scope's own reason cut off is not the outer scope's concern.
  task_.cut_off = outer_cut_off_ || (task_.cut_off && !shields_ && outer_reason != not_cancelled);
}

void CancelScope::cancel(Errc reason) noexcept {
  const TaskLock lock(task_);
  if (reason_ != not_cancelled) return;
  reason_ = reason;
  if (Wait* wait = propagate(task_)) wait->cancel(task_.cancellation());
}

void CancelScope::cancel_locked(TaskRecord& task, Errc reason) noexcept {
  if (Wait* wait = mark_cancelled_locked(task, reason)) wait->cancel(task.cancellation());
}

Wait* CancelScope::mark_cancelled_locked(TaskRecord& task, Errc reason) noexcept {
  if (task.has_finished() || task.reason != not_cancelled) return nullptr;
  task.reason = reason;
  return propagate(task);
}

Wait* CancelScope::propagate(TaskRecord& task) noexcept {
  for (CancelScope* scope = task.scope; scope != nullptr;)
    scope = refresh_up_to_shield(task, *scope);
  const Errc reason = task.scope != nullptr ? task.scope->effective_reason_ : task.reason;
  task.effective_reason.store(reason, std::memory_order_relaxed);
  return reason != not_cancelled ? task.wait : nullptr;
}

// The outermost reason wins, so that a loop which retries on its own timeout still ends.
CancelScope* CancelScope::refresh_up_to_shield(const TaskRecord& task,
                                               CancelScope& first) noexcept {
  Errc reason = not_cancelled;
  CancelScope* first_unaffected = &first;
  CancelScope* next = &first;
  bool is_shielded = false;
  for (; next != nullptr && !is_shielded; next = next->outer_) {
    is_shielded = next->shields_;
    if (next->reason_ == not_cancelled) continue;
    reason = next->reason_;
    first_unaffected = next->outer_;
  }
  if (!is_shielded && task.reason != not_cancelled) {
    reason = task.reason;
    first_unaffected = nullptr;
  }
  for (CancelScope* scope = &first; scope != first_unaffected; scope = scope->outer_) {
    if (std::exchange(scope->effective_reason_, reason) == not_cancelled)
      scope->on_cancelled(reason);
  }
  return next;
}

void CancelScope::check_deadlines(const TaskRecord& task) noexcept {
  for (CancelScope* scope = task.scope; scope != nullptr; scope = scope->outer_) {
    scope->check_deadline();
  }
}

DeadlineScope::DeadlineScope(Deadline deadline, bool shields) noexcept
    : CancelScope(shields), Timer(deadline.time()) {
  enter();
  check_deadline();
  if (!deadline.is_never()) arm(task(), deadline.time());
}

void DeadlineScope::check_deadline() noexcept {
  if (Deadline(expiry()).has_passed()) cancel(Errc::timeout);
}

DeadlineScope::~DeadlineScope() {
  disarm();
  leave();
}

}  // namespace detail

Result<void> check_cancellation() {
  detail::TaskRecord* task = detail::this_thread.task;
  if (task == nullptr) return {};
  // The timers may be waiting for this very thread.
  detail::CancelScope::check_deadlines(*task);
  if (detail::this_thread.worker != nullptr) detail::this_thread.worker->fire_timers_if_unwatched();
  if (task->cancellation() == detail::not_cancelled) return {};
  task->cut_off = true;
  return std::unexpected(Error(task->cancellation()));
}

}  // namespace netpark
