#pragma once

#include <string_view>

#include <netpark/base/address.hpp>
#include <netpark/base/error.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/io/socket_options.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark {

struct DialOptions {
  /// The address to connect from. If it is empty, or its port is 0, the system chooses.
  Address local;
  SocketOptions socket;
};

/// Connects over TCP. `localhost` and `:port` try 127.0.0.1, and then ::1. Use `with_timeout` to
/// give up sooner than the system does. Fails with `cancelled`, `timeout` or the system's error.
Task<Result<Conn>> dial(std::string_view address, const DialOptions& options = {});
Task<Result<Conn>> dial(const Address& address, const DialOptions& options = {});

}  // namespace netpark
