#pragma once

#include <netpark/net/dial.hpp>

namespace netpark::detail {

/// One attempt at one address.
Task<Result<Conn>> connect(Address remote, DialOptions options);

}  // namespace netpark::detail
