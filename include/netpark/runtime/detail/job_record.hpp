#pragma once

#include <concepts>
#include <exception>
#include <source_location>
#include <type_traits>
#include <utility>

#include <netpark/runtime/detail/outcome.hpp>
#include <netpark/runtime/detail/task_record.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark::detail {

/// A task's record with room for its result, which outlives its frames.
template <class T>
class JobRecord final : public TaskRecord {
 public:
  JobRecord(Task<T>&& task, std::source_location started_at) {
    origin = {task.function(), started_at};
    frame = task.release(nullptr, outcome);
  }
  ~JobRecord() override {
    if (frame) frame.destroy();  // It was refused, and never ran.
  }

  std::exception_ptr take_exception() noexcept override {
    return std::exchange(outcome.exception, nullptr);
  }

  [[nodiscard]] const Error* failure() const noexcept override {
    if constexpr (is_result<T>) {
      if (outcome.value && !*outcome.value) return &outcome.value->error();
    }
    return nullptr;
  }

  Outcome<T> outcome;
};

template <class T>
struct Unwrapped {
  using type = T;
};
template <Awaitable Operation>
struct Unwrapped<Operation> {
  using type = ValueOf<Operation>;
};

/// What calling it gives, once that has been awaited if it can be.
template <class Callable, class... Arguments>
using CallValue = typename Unwrapped<std::invoke_result_t<Callable&, Arguments...>>::type;

template <class Callable, class... Arguments>
concept TaskFunction = std::invocable<std::decay_t<Callable>&, std::decay_t<Arguments>...>;

template <class Function, class... Arguments>
decltype(auto) call(Function& function, Arguments&&... arguments) {
  return function(std::forward<Arguments>(arguments)...);
}

template <class Method, class Class, class Object, class... Arguments>
decltype(auto) call(Method Class::*& method, Object&& object, Arguments&&... arguments) {
  if constexpr (std::derived_from<std::remove_cvref_t<Object>, Class>) {
    return (object.*method)(std::forward<Arguments>(arguments)...);
  } else {
    return ((*object).*method)(std::forward<Arguments>(arguments)...);
  }
}

/// The outermost coroutine of `go(callable, arguments...)`. Its frame keeps both alive.
template <class Callable, class... Arguments>
Task<CallValue<Callable, Arguments...>> call_as_task(Callable callable, Arguments... arguments) {
  if constexpr (Awaitable<std::invoke_result_t<Callable&, Arguments...>>) {
    auto operation = call(callable, std::move(arguments)...);
    if constexpr (requires { operation.function(); }) {
      rename_this_task(operation.function());
    }
    co_return co_await operation;
  } else {
    co_return call(callable, std::move(arguments)...);
  }
}

template <class Operation>
Task<ValueOf<Operation>> await_as_task(Operation operation) {
  co_return co_await operation;
}

template <class T>
Task<T> as_task(Task<T>&& task) noexcept {
  return std::move(task);
}

template <Awaitable Operation>
  requires std::is_rvalue_reference_v<Operation&&>
auto as_task(Operation&& operation) {
  return await_as_task(std::forward<Operation>(operation));
}

template <class Callable, class... Arguments>
  requires TaskFunction<Callable, Arguments...>
auto as_task(Callable&& callable, Arguments&&... arguments) {
  return call_as_task(std::forward<Callable>(callable), std::forward<Arguments>(arguments)...);
}

/// What `go` and `run` take: a task, another awaitable, or a callable and its arguments.
template <class... Work>
concept Startable = requires(Work&&... work) { detail::as_task(std::forward<Work>(work)...); };

template <class T>
JobRecord<T>* new_record(Task<T>&& task, std::source_location started_at) {
  return new JobRecord<T>(std::move(task), started_at);
}

}  // namespace netpark::detail
