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
class JobRecord : public TaskRecord {
 public:
  JobRecord(Task<T>&& task, std::source_location started_at) {
    origin = {task.function(), started_at};
    frame = task.release(nullptr, outcome);
  }
  ~JobRecord() override {
    if (frame) frame.destroy();  // It was refused, and never ran.
  }

  Failure discard_result() noexcept final {
    Failure failure{std::move(outcome.exception)};
    if constexpr (is_result<T>) {
      if (outcome.value && !*outcome.value) failure.error = std::move(outcome.value->error());
    }
    if constexpr (!std::is_void_v<T>) outcome.value.reset();
    return failure;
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

/// Makes dumps show the running task under the coroutine that does its work.
template <class Operation>
Operation&& named_after(Operation&& operation) noexcept {
  if constexpr (requires { operation.function(); }) rename_this_task(operation.function());
  return std::forward<Operation>(operation);
}

/// The object that `std::invoke` would call a method of `Class` on.
template <class Class, class Object>
auto& object_of(Object& object) noexcept {
  if constexpr (std::derived_from<Object, Class>) {
    return object;
  } else if constexpr (requires { *object; }) {
    return *object;
  } else {
    return object.get();
  }
}

// The outermost coroutine of `go(callable, arguments...)`, whose frame keeps both alive. The call
// is made in the awaiting expression, not through `std::invoke`, so that a converted argument lasts
// too.

template <class Callable, class... Arguments>
Task<CallValue<Callable, Arguments...>> call_as_task(Callable callable, Arguments... arguments) {
  if constexpr (Awaitable<std::invoke_result_t<Callable&, Arguments...>>) {
    co_return co_await named_after(callable(std::move(arguments)...));
  } else {
    co_return callable(std::move(arguments)...);
  }
}

template <class Method, class Class, class Object, class... Arguments>
Task<CallValue<Method Class::*, Object, Arguments...>> call_as_task(Method Class::* method,
                                                                    Object object,
                                                                    Arguments... arguments) {
  auto& self = object_of<Class>(object);
  if constexpr (Awaitable<std::invoke_result_t<Method Class::*, Object, Arguments...>>) {
    co_return co_await named_after((self.*method)(std::move(arguments)...));
  } else {
    co_return (self.*method)(std::move(arguments)...);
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
[[gnu::always_inline]] inline JobRecord<T>* new_record(Task<T>&& task,
                                                       std::source_location started_at) {
  return new JobRecord<T>(std::move(task), started_at);
}

}  // namespace netpark::detail
