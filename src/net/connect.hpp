#pragma once

#include <netpark/net/dial.hpp>

#include "sys/socket.hpp"

namespace netpark::detail {

/// One attempt at one address.
Task<Result<Conn>> connect(Address remote, DialOptions options);
/// The same, with a socket that has its options and its local address.
Task<Result<Conn>> connect_socket(sys::OwnedHandle socket, Address remote);

}  // namespace netpark::detail
