#pragma once

#include <utility>

#include "sys/socket.hpp"

namespace netpark::test {

/// Two non-blocking sockets that are connected to each other.
std::pair<sys::OwnedHandle, sys::OwnedHandle> socket_pair();

}  // namespace netpark::test
