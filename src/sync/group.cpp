#include <netpark/sync/group.hpp>

#include <exception>
#include <limits>
#include <memory>
#include <utility>

#include <netpark/base/log.hpp>
#include <netpark/runtime/job.hpp>
#include <netpark/runtime/sleep.hpp>

#include "runtime/describe.hpp"
#include "runtime/home.hpp"
#include "runtime/scheduler.hpp"

namespace netpark {

using detail::not_cancelled;
using detail::TaskLock;
using detail::TaskRecord;

[[gnu::always_inline]] inline void Group::remove(Member& member) noexcept {
  const TaskLock lock(task());
  if (next_to_cancel_ == &member) [[unlikely]]
    next_to_cancel_ = started_.after(member);
  started_.remove(member);
  --size_;
  --started_count_;
  if (member.task().cut_off) cut_off_ = true;
  if (!held_back_.empty() && started_count_ < limit_) [[unlikely]] {
    Member& next = *held_back_.pop_front();
    started_.push_back(next);
    ++started_count_;
    if (effective_reason() != not_cancelled) detail::cancel_task(next.task(), effective_reason());
    detail::wake(next.task());
  }
  if (waiter_ != nullptr && size_ < waiter_->fewer_than_) {
    std::exchange(waiter_, nullptr)->complete();
  }
}

void Group::Member::on_finished(TaskRecord& task) noexcept {
  // The value goes before the group can end, since it may borrow too.
  if (TaskRecord::Failure failure = task.discard_result(); failure.exception || failure.error) {
    group_.fail(std::move(failure));
  }
  group_.remove(*this);
  delete &task;
}

Group::Group(GroupOptions options) noexcept
    : CancelScope(false),
      limit_(options.limit != 0 ? options.limit : std::numeric_limits<std::size_t>::max()) {
  enter();
}

[[gnu::always_inline]] inline void Group::start_locked(Member& member) {
  detail::Scheduler::of(task()).spawn(member.task(), detail::any_worker);
  started_.push_back(member);
  ++started_count_;
  ++size_;
}

void Group::add(Member& member) {
  try {
    const TaskLock lock(task());
    member.task().start_cancelled(effective_reason());
    if (size_ < limit_) [[likely]]
      return start_locked(member);
    detail::Scheduler::of(task()).spawn(member.task(), detail::any_worker, true);
    held_back_.push_back(member);
    ++size_;
  } catch (...) {
    delete &member.task();
    throw;
  }
}

void Group::fail(TaskRecord::Failure failure) noexcept {
  bool is_first = false;
  {
    const TaskLock lock(task());
    is_first =
        !failure_.exception && !failure_.error && (failure.exception || !cancelled_on_purpose_);
    if (is_first) std::swap(failure_, failure);
  }
  if (is_first) CancelScope::cancel(Errc::cancelled);
  if (failure.exception) {
    log(LogLevel::warning,
        "a group that had failed also threw: " + detail::describe(failure.exception));
  }
}

void Group::cancel() noexcept {
  {
    const TaskLock lock(task());
    cancelled_on_purpose_ = true;
  }
  CancelScope::cancel(Errc::cancelled);
}

// Every member that ends needs the lock, so a large group is cancelled in slices, by one more
// member. So is a deeply nested one, since a member's own groups are cancelled by recursion.
void Group::on_cancelled(Errc /*reason*/) noexcept {
  constexpr int deepest = 16;
  constinit thread_local int depth = 0;
  next_to_cancel_ = started_.front();
  if (++depth <= deepest) cancel_some_locked();
  --depth;
  if (next_to_cancel_ == nullptr) return;
  try {
    auto helper =
        std::make_unique<MemberRecord<void>>(*this, cancel_the_rest(), std::source_location());
    start_locked(*helper);
    (void)helper.release();
  } catch (const std::exception&) {
    while (cancel_some_locked()) {
    }
  }
}

bool Group::cancel_some_locked() noexcept {
  constexpr int slice = 256;
  for (int count = 0; count < slice && next_to_cancel_ != nullptr; ++count) {
    Member& member = *std::exchange(next_to_cancel_, started_.after(*next_to_cancel_));
    detail::cancel_task(member.task(), effective_reason());
  }
  return next_to_cancel_ != nullptr;
}

Task<> Group::cancel_the_rest() {
  const auto cancel_some = [this] {
    const TaskLock lock(task());
    return cancel_some_locked();
  };
  while (cancel_some()) (void)co_await yield();
  // It does all its work, even once it has reached itself.
  detail::this_thread.task->cut_off = false;
}

Result<void> Group::outcome() {
  task().cut_off = task().cut_off || cut_off_;
  if (failure_.exception) std::rethrow_exception(failure_.exception);
  if (failure_.error) return std::unexpected(std::move(*failure_.error));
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
