#pragma once

#include <cstddef>

#include <netpark/io/socket_options.hpp>

#include "sys/socket.hpp"

namespace netpark::detail {

sys::Outcome<void> set_keep_alive(sys::Handle socket, const KeepAlive& keep_alive);
sys::Outcome<void> set_buffer_size(sys::Handle socket, sys::Option buffer, std::size_t bytes);
/// For a new socket: it leaves alone what is the system's default.
sys::Outcome<void> set_options(sys::Handle socket, const SocketOptions& options);

}  // namespace netpark::detail
