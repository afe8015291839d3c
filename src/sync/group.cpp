#include <netpark/sync/group.hpp>

#include <limits>
#include <memory>

#include <netpark/base/log.hpp>
#include <netpark/runtime/job.hpp>

#include "runtime/describe.hpp"
#include "runtime/home.hpp"
#include "runtime/scheduler.hpp"

namespace netpark {

using detail::not_cancelled;
using detail::TaskLock;
using detail::TaskRecord;

struct Group::Member final : detail::ListNode<Member>,
                             detail::JoinListener,
                             detail::pool::Allocated {
  Member(Group& owner, std::unique_ptr<TaskRecord> record) noexcept
      : group(owner), task(std::move(record)) {}

  void on_finished(TaskRecord& finished) noexcept override {
    std::exception_ptr exception = finished.take_exception();
    const Error* error = finished.failure();
    if (exception || error != nullptr) group.fail(std::move(exception), error);
    group.remove(*this);
  }

  Group& group;
  std::unique_ptr<TaskRecord> task;
};

Group::Group(GroupOptions options) noexcept
    : CancelScope(false),
      limit_(options.limit != 0 ? options.limit : std::numeric_limits<std::size_t>::max()) {
  enter();
}

void Group::add(TaskRecord& record) {
  std::unique_ptr<TaskRecord> owned(&record);
  auto member = std::make_unique<Member>(*this, std::move(owned));
  record.listener = member.get();

  const TaskLock lock(task());
  record.reason = effective_reason();
  record.effective_reason.store(record.reason, std::memory_order_relaxed);
  const bool is_full = size_ >= limit_;
  detail::Scheduler::of(task()).spawn(record, detail::any_worker, is_full);
  (is_full ? held_back_ : started_).push_back(*member.release());
  ++size_;
}

void Group::remove(Member& member) noexcept {
  {
    const TaskLock lock(task());
    started_.remove(member);
    cut_off_ = cut_off_ || member.task->cut_off;
  }
  delete &member;  // Before the group can end, since the task's value may borrow too.

  const TaskLock lock(task());
  --size_;
  if (Member* next = held_back_.pop_front()) {
    started_.push_back(*next);
    detail::wake(*next->task);
  }
  if (waiter_ != nullptr && size_ < waiter_->fewer_than_)
    std::exchange(waiter_, nullptr)->complete();
}

void Group::fail(std::exception_ptr exception, const Error* error) noexcept {
  bool is_first = false;
  {
    const TaskLock lock(task());
    is_first = !exception_ && !error_ && (exception || !cancelled_on_purpose_);
    if (is_first) exception_ = exception;
    if (is_first && error != nullptr) error_ = *error;
  }
  if (is_first) {
    CancelScope::cancel(Errc::cancelled);
  } else if (exception) {
    log(LogLevel::warning, "a group that had failed also threw: " + detail::describe(exception));
  }
}

void Group::cancel() noexcept {
  {
    const TaskLock lock(task());
    cancelled_on_purpose_ = true;
  }
  CancelScope::cancel(Errc::cancelled);
}

void Group::on_cancelled(Errc reason) noexcept {
  for (const detail::List<Member>* members : {&started_, &held_back_}) {
    for (Member* member = members->front(); member != nullptr; member = members->after(*member)) {
      detail::cancel_task(*member->task, reason);
    }
  }
}

Result<void> Group::outcome() {
  task().cut_off = task().cut_off || cut_off_;
  if (exception_) std::rethrow_exception(exception_);
  if (error_) return std::unexpected(std::move(*error_));
  const Errc reason = cancelled_on_purpose_ ? not_cancelled : cut_off_by();
  if (reason != not_cancelled) return std::unexpected(Error(reason));
  return {};
}

Group::WaitOperation Group::vacancy() {
  if (detail::this_thread.task != &task()) detail::misuse("only a group's body may await vacancy");
  return {*this, limit_, true};
}

bool Group::WaitOperation::start() noexcept {
  if ((cancellable_ && fails_as_cancelled()) || group_.size_ < fewer_than_) return true;
  group_.waiter_ = this;
  return false;
}

void Group::WaitOperation::cancel(Errc reason) noexcept {
  if (cancellable_ && std::exchange(group_.waiter_, nullptr) != nullptr) complete_with(reason);
}

}  // namespace netpark
