#pragma once

// The system's socket headers, for the files that are the same on every system but for those.

#ifdef _WIN32
#include "sys/windows.hpp"
#else
#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include "sys/dialect.hpp"
#include "sys/posix.hpp"

namespace netpark::sys {

/// Only Winsock needs to be started.
inline void start_sockets() noexcept {}

}  // namespace netpark::sys
#endif

namespace netpark::sys {

inline Outcome<OwnedHandle> open_ip_socket(Address::Family family, int type) {
  if (family == Address::Family::ipv4) return open_socket(AF_INET, type);
  if (family == Address::Family::ipv6) return open_socket(AF_INET6, type);
  return std::unexpected(std::errc::address_family_not_supported);
}

}  // namespace netpark::sys
