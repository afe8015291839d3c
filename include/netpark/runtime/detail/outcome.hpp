#pragma once

#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

namespace netpark::detail {

/// Where a coroutine leaves what it returned or threw.
template <class T>
struct Outcome {
  static_assert(!std::is_reference_v<T>, "a task cannot return a reference: return a pointer");

  T take() {
    if (exception) std::rethrow_exception(std::exchange(exception, nullptr));
    return std::move(*value);  // NOLINT(bugprone-unchecked-optional-access)
  }

  std::exception_ptr exception;
  std::optional<T> value;
};

template <>
struct Outcome<void> {
  void take() {
    if (exception) std::rethrow_exception(std::exchange(exception, nullptr));
  }

  std::exception_ptr exception;
};

}  // namespace netpark::detail
