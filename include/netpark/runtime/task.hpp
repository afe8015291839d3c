#pragma once

#include <bit>
#include <concepts>
#include <coroutine>
#include <exception>
#include <source_location>
#include <type_traits>
#include <utility>

#include <netpark/base/detail/pool.hpp>
#include <netpark/base/error.hpp>
#include <netpark/runtime/detail/outcome.hpp>
#include <netpark/runtime/detail/task_record.hpp>
#include <netpark/runtime/detail/wait.hpp>

namespace netpark {

template <class T = void>
class Task;

/// What a task can `co_await`: a `Task`, a `Job`, or one of netpark's operations.
template <class T>
concept Awaitable = std::derived_from<std::remove_cvref_t<T>, detail::Wait> ||
                    requires { requires std::remove_cvref_t<T>::is_netpark_awaitable; };

namespace detail {

template <class T>
class JobRecord;

template <Awaitable Operation>
decltype(auto) awaiter_of(Operation&& operation) {
  if constexpr (std::derived_from<std::remove_cvref_t<Operation>, Wait>) {
    return static_cast<Operation&>(operation);
  } else {
    return operation.operator co_await();
  }
}

/// What `co_await` on it gives.
template <Awaitable Operation>
using ValueOf = decltype(awaiter_of(std::declval<Operation>()).await_resume());

/// Throws `std::logic_error`.
[[noreturn]] void misuse(const char* what);

inline constexpr const char* awaited_twice =
    "this netpark operation has been awaited: make a new one";

/// A variable can be awaited again, but an operation runs once.
template <class Operation>
void check_first_await(std::remove_reference_t<Operation>& operation) {
  if constexpr (std::is_lvalue_reference_v<Operation> &&
                std::derived_from<std::remove_reference_t<Operation>, Wait>) {
    if (operation.has_task()) misuse(awaited_twice);
    operation.attach_to(*this_thread.task);
  }
}

template <class T>
struct PromiseBase : pool::Allocated {
  /// The frame frees itself, and its caller runs once the resume loop is back on top.
  struct Return : std::suspend_never {
    void await_resume() const noexcept { this_thread.task->frame = caller; }
    std::coroutine_handle<> caller;
  };

  [[nodiscard]] std::suspend_always initial_suspend() const noexcept { return {}; }
  [[nodiscard]] Return final_suspend() const noexcept { return {{}, caller}; }
  void unhandled_exception() const noexcept { outcome->exception = std::current_exception(); }

  template <class Operation>
  Operation&& await_transform(Operation&& operation) const {
    static_assert(Awaitable<Operation>,
                  "a netpark task can only await tasks, jobs and netpark's operations; to wait for "
                  "anything else, have it complete a netpark::Oneshot");
    check_first_await<Operation>(operation);
    return std::forward<Operation>(operation);
  }

  std::coroutine_handle<> caller;
  Outcome<T>* outcome = nullptr;
};

// GCC cannot compile `current()` as a default argument below without optimisation, and Clang cannot
// compile the builtin with a precompiled header.
#ifdef __clang__
using CallSite = std::source_location;
#define NETPARK_CALL_SITE std::source_location::current()
#else
using CallSite = const void*;
#define NETPARK_CALL_SITE __builtin_source_location()
#endif

template <class T>
struct Promise : PromiseBase<T> {
  Task<T> get_return_object(CallSite function = NETPARK_CALL_SITE);

  template <class Value = T>
    requires std::convertible_to<Value, T>
  void return_value(Value&& value) {
    this->outcome->value.emplace(std::forward<Value>(value));
  }
};

template <>
struct Promise<void> : PromiseBase<void> {
  Task<> get_return_object(CallSite function = NETPARK_CALL_SITE);

  void return_void() const noexcept {}
};

#undef NETPARK_CALL_SITE

/// For an `await_suspend`: `task` runs next, and then `caller` again.
template <class T>
void enter(Task<T>&& task, std::coroutine_handle<> caller, Outcome<T>& outcome) {
  this_thread.task->frame = task.release(caller, outcome);
}

/// Runs a task as part of the one that awaits it.
template <class T>
class TaskAwaiter {
 public:
  explicit TaskAwaiter(Task<T>& task) noexcept : task_(task) {}

  [[nodiscard]] bool await_ready() const noexcept { return false; }
  void await_suspend(std::coroutine_handle<> caller) { enter(std::move(task_), caller, outcome_); }
  T await_resume() { return outcome_.take(); }

 private:
  Task<T>& task_;
  Outcome<T> outcome_;
};

/// A tail call. The awaiting coroutine goes on at once; when it returns, `next` takes its place, so
/// its frame is not kept for as long as `next` runs.
class [[nodiscard]] FollowWith {
 public:
  static constexpr bool is_netpark_awaitable = true;

  explicit FollowWith(Task<>&& next) noexcept : next_(next) {}

  [[nodiscard]] bool await_ready() const noexcept { return false; }
  bool await_suspend(std::coroutine_handle<Promise<void>> self) const;
  void await_resume() const noexcept {}

 private:
  Task<>& next_;
};

}  // namespace detail

/// A coroutine that gives a `T`. It does nothing until it is awaited, or passed to `go` or `run`,
/// and it runs once. Awaiting it gives its value, or rethrows its exception.
template <class T>
class [[nodiscard("co_await it, or give it to go or run")]] Task {
 public:
  using promise_type = detail::Promise<T>;
  static constexpr bool is_netpark_awaitable = true;

  Task(Task&& other) noexcept
      : frame_(std::exchange(other.frame_, nullptr)), function_(other.function_) {}
  Task& operator=(Task other) noexcept {
    std::swap(frame_, other.frame_);
    function_ = other.function_;
    return *this;
  }
  ~Task() {
    if (frame_) frame_.destroy();
  }

  detail::TaskAwaiter<T> operator co_await() noexcept { return detail::TaskAwaiter<T>(*this); }

  /// The coroutine that this came from.
  [[nodiscard]] std::source_location function() const noexcept { return function_; }

 private:
  friend promise_type;
  friend class detail::FollowWith;
  friend void detail::enter<T>(Task&&, std::coroutine_handle<>, detail::Outcome<T>&);
  template <class>
  friend class detail::JobRecord;

  Task(promise_type& promise, std::source_location function) noexcept
      : frame_(std::coroutine_handle<promise_type>::from_promise(promise)), function_(function) {}

  std::coroutine_handle<> release(std::coroutine_handle<> caller, detail::Outcome<T>& outcome) {
    if (!frame_) detail::misuse("this netpark::Task has already been run, or was moved from");
    frame_.promise().caller = caller;
    frame_.promise().outcome = &outcome;
    return std::exchange(frame_, nullptr);
  }

  std::coroutine_handle<promise_type> frame_;
  std::source_location function_;
};

template <class T>
Task<T> detail::Promise<T>::get_return_object(CallSite function) {
  return {*this, std::bit_cast<std::source_location>(function)};
}

inline bool detail::FollowWith::await_suspend(std::coroutine_handle<Promise<void>> self) const {
  Promise<void>& promise = self.promise();
  promise.caller = next_.release(promise.caller, *promise.outcome);
  return false;
}

inline Task<> detail::Promise<void>::get_return_object(CallSite function) {
  return {*this, std::bit_cast<std::source_location>(function)};
}

}  // namespace netpark
