#pragma once

// One try at an operation, in three steps, so that a batch can make the calls of many at once.

#include <cstddef>
#include <cstdint>

#include <netpark/poll/detail/operation.hpp>

#include "sys/socket.hpp"

namespace netpark::poll {

/// Clears the readiness flag, and takes the buffer of a pooled receive. False if there is no
/// memory for that; the operation has then finished.
bool begin_attempt(Operation& operation) noexcept;

/// The plain system call.
sys::Outcome<std::size_t> make_call(Operation& operation);

/// Applies the call's result. True if the operation has finished; otherwise the readiness flag
/// says whether to try again or to wait.
bool end_attempt(Operation& operation, sys::Outcome<std::size_t> result) noexcept;

/// The most bytes that the next attempt can move.
std::size_t bytes_at_stake(const Operation& operation) noexcept;

}  // namespace netpark::poll
