#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include <netpark/poll/detail/operation.hpp>

#include "sys/socket.hpp"

namespace netpark::poll {

/// One non-blocking system call on behalf of an operation.
struct Call {
  Operation* operation = nullptr;
  sys::Outcome<std::size_t> result;
};

/// Makes many calls in one entry to the kernel. None of them waits, so nothing is left in the
/// kernel afterwards: there is nothing to cancel, and any thread may make the next batch.
class Ring {
 public:
  static constexpr std::size_t capacity = 256;

  /// Null where the system has no such thing, or refuses it.
  static std::unique_ptr<Ring> open();
  virtual ~Ring() = default;

  [[nodiscard]] virtual std::string_view name() const noexcept = 0;
  [[nodiscard]] virtual bool can_make(const Operation& operation) const noexcept = 0;

  /// Makes the calls, and returns how many of the first it made. If that is not all of them, the
  /// ring is broken and must not be used again.
  virtual std::size_t make(std::span<Call> calls) = 0;
};

}  // namespace netpark::poll
