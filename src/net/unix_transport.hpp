#pragma once

// What `listen` and `dial` do with a `unix:` address.

#include <netpark/net/dial.hpp>
#include <netpark/net/listener.hpp>

namespace netpark::detail {

Result<Listener> listen_unix(const Address& address, const ListenOptions& options);
Task<Result<Conn>> connect_unix(Address remote, DialOptions options);

}  // namespace netpark::detail
