#pragma once

#include <cstddef>

#include <netpark/poll/detail/operation.hpp>

#include "sys/socket.hpp"

namespace netpark::poll {

/// `make_call`, for a receive, a peek or a send that is `on_file`.
sys::Outcome<std::size_t> make_file_call(Operation& operation);

}  // namespace netpark::poll
