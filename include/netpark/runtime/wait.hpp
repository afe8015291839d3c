#pragma once

#include <coroutine>
#include <utility>

#include <netpark/runtime/detail/task_record.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark {
namespace detail {

/// How `wait` leaves a fiber's stack.
class FiberSwitch {
 public:
  /// Returns when the fiber's task is resumed.
  virtual void suspend() noexcept = 0;

 protected:
  ~FiberSwitch() = default;
};

/// Gives a plain function a task to wait as: its fiber's, or else one made for the call.
class Caller {
 public:
  Caller() : fiber_(this_thread.fiber) {
    if (fiber_ == nullptr) become_task();
  }
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() {
    if (fiber_ == nullptr) stop_being_task();
  }

  /// Returns when what the task has suspended on is over.
  void block() noexcept { fiber_ != nullptr ? fiber_->suspend() : block_thread(); }

 private:
  static void become_task();
  static void stop_being_task() noexcept;
  static void block_thread() noexcept;

  FiberSwitch* fiber_;
};

}  // namespace detail

/// `co_await`, for a plain thread, which it blocks, or for a fiber, which it parks. A `Task` that a
/// thread waits for runs on that thread. Throws `std::logic_error` in a task, which must
/// `co_await`.
template <Awaitable Operation>
detail::ValueOf<Operation> wait(Operation&& operation) {
  detail::Caller caller;
  detail::check_first_await<Operation>(operation);
  auto&& awaiter = detail::awaiter_of(operation);
  if (!awaiter.await_ready()) {
    awaiter.await_suspend(detail::this_thread.task->frame);
    caller.block();
  }
  return awaiter.await_resume();
}

}  // namespace netpark
