#pragma once

// To the scheduler, a fiber is an ordinary task with one coroutine, its driver.
//
// `wait` leaves an operation or a child's frame where `co_await` would, and switches back to the
// driver, which suspends. So the resume loop starts the operation, and runs the child, on the
// thread's own stack. When it resumes the driver, that switches to the fiber again.
//
// The task is bound to one thread, because compilers keep the addresses of `errno` and other
// thread-local variables across calls.

#include <coroutine>
#include <cstddef>
#include <exception>
#include <functional>
#include <source_location>
#include <type_traits>
#include <utility>

#include <netpark/fiber/detail/context.hpp>
#include <netpark/runtime/detail/job_record.hpp>
#include <netpark/runtime/detail/outcome.hpp>
#include <netpark/runtime/job.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark::detail {

template <class Callable, class... Arguments>
using FiberValue = std::invoke_result_t<std::decay_t<Callable>&, std::decay_t<Arguments>...>;

struct ReturnToResumeLoop {
  static constexpr bool is_netpark_awaitable = true;

  std::suspend_always operator co_await() const noexcept { return {}; }
};

/// Takes its own copies, so that their destructors run on the fiber and may wait.
template <class Callable, class... Arguments>
FiberValue<Callable, Arguments...> call_and_destroy(Callable callable, Arguments... arguments) {
  return std::invoke(callable, std::move(arguments)...);
}

template <class Callable, class... Arguments>
Task<FiberValue<Callable, Arguments...>> drive_fiber(FiberContext context, Callable callable,
                                                     Arguments... arguments) {
  using Value = FiberValue<Callable, Arguments...>;
  static_assert(!Awaitable<Value>, "a fiber runs a plain function: start a coroutine with go");

  Outcome<Value> outcome;
  auto body = [&]() noexcept {
    try {
      if constexpr (std::is_void_v<Value>) {
        detail::call_and_destroy(std::move(callable), std::move(arguments)...);
      } else {
        outcome.value.emplace(
            detail::call_and_destroy(std::move(callable), std::move(arguments)...));
      }
    } catch (...) {
      outcome.exception = std::current_exception();
    }
  };
  context.set_body([](void* erased) noexcept { (*static_cast<decltype(body)*>(erased))(); }, &body);
  while (!context.resume()) co_await ReturnToResumeLoop();
  co_return outcome.take();
}

/// Starts a driver as a bound task. With a `parent`, which will await it, it has only that one's
/// cancellation.
template <class T>
Job<T> start_fiber(Task<T>&& driver, std::source_location site,
                   const TaskRecord* parent = nullptr) {
  JobRecord<T>* record = new_record(std::move(driver), site);
  record->bound = true;
  record->is_child = parent != nullptr;
  if (parent != nullptr) record->start_cancelled(parent->cancellation());
  return Job<T>::launch(record, nullptr, any_worker);
}

/// The caller may move between threads, so the fiber cannot be a part of its task.
template <class Callable, class... Arguments>
Task<FiberValue<Callable, Arguments...>> await_fiber(std::size_t stack_size, Callable callable,
                                                     Arguments... arguments) {
  auto job = start_fiber(
      detail::drive_fiber(FiberContext(stack_size), std::move(callable), std::move(arguments)...),
      {}, this_thread.task);
  co_return co_await job;
}

}  // namespace netpark::detail
