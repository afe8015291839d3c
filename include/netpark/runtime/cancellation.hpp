#pragma once

#include <type_traits>
#include <utility>

#include <netpark/base/error.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/detail/cancel_scope.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark {
namespace detail {

template <class Operation>
Task<AsResult<ValueOf<Operation>>> within(Deadline deadline, bool shields, Operation operation) {
  using Value = ValueOf<Operation>;
  const DeadlineScope scope(deadline, shields);
  if constexpr (is_result<Value>) {
    co_return co_await operation;
  } else if constexpr (std::is_void_v<Value>) {
    co_await operation;
    if (const Errc reason = scope.cut_off_by(); reason != not_cancelled) {
      co_return std::unexpected(Error(reason));
    }
    co_return {};
  } else {
    Value value = co_await operation;
    if (const Errc reason = scope.cut_off_by(); reason != not_cancelled) {
      co_return std::unexpected(Error(reason));
    }
    co_return std::move(value);
  }
}

}  // namespace detail

/// Awaits `operation`, and ends its waits with `timeout` from `deadline` on. It gives one `Result`:
/// the operation's own, even a late one, or else its value, unless a wait of it was cut off.
/// A temporary is moved in, and a variable is borrowed.
template <Awaitable Operation>
auto with_deadline(Deadline deadline, Operation&& operation) {
  return detail::within<Operation>(deadline, false, std::forward<Operation>(operation));
}

/// `with_deadline`, for a duration that counts from this call.
template <Awaitable Operation>
auto with_timeout(Deadline limit, Operation&& operation) {
  return with_deadline(limit, std::forward<Operation>(operation));
}

/// `with_timeout`, but the caller's own cancellation does not reach `operation`. It lets a
/// cancelled task say goodbye.
template <Awaitable Operation>
auto shielded(Deadline limit, Operation&& operation) {
  return detail::within<Operation>(limit, true, std::forward<Operation>(operation));
}

/// Fails with `cancelled` or `timeout` if the calling task's waits would. It is for long
/// computations, and a failure counts as cutting them off.
Result<void> check_cancellation();

}  // namespace netpark
