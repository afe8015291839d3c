#pragma once

#include <cstddef>

#include <netpark/poll/detail/operation.hpp>

#include "sys/socket.hpp"

namespace netpark::poll {

/// `make_call`, for a receive, a peek or a send whose descriptor is no socket.
sys::Outcome<std::size_t> make_file_call(Operation& operation);

}  // namespace netpark::poll
