#pragma once

#include <string_view>

#include <netpark/base/address.hpp>
#include <netpark/base/error.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/io/socket_options.hpp>
#include <netpark/net/resolve.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark {

struct DialOptions {
  /// The address to connect from. If it is empty, or its port is 0, the system chooses.
  /// A name is looked up only in its family.
  Address local;
  SocketOptions socket;
  /// What looks names up. If it is empty, the system does.
  Resolver resolver;
};

/// Connects to `name:port`, or to what `Address::parse` takes. A name's addresses race, IPv6 first,
/// each with a head start of 250 ms; `localhost` and `:port` are 127.0.0.1, and then ::1. Use
/// `with_timeout` to give up sooner than the system does. Fails as `resolve` does, or with
/// `cancelled`, `timeout` or the system's error, and leaves no socket behind.
Task<Result<Conn>> dial(std::string_view address, const DialOptions& options = {});
Task<Result<Conn>> dial(const Address& address, const DialOptions& options = {});

}  // namespace netpark
