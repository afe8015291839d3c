#pragma once

#include <cstdint>

#include <netpark/base/error.hpp>
#include <netpark/io/conn.hpp>

namespace netpark {

/// Who connected a Unix socket's other end, or listened there, as the kernel noted it at the time.
struct PeerCredentials {
  /// The effective ids.
  std::uint32_t user = 0;
  std::uint32_t group = 0;
  /// 0 if the system does not say, as for a process in another namespace.
  std::int32_t process = 0;
};

/// Fails with `closed`, or with `std::errc::address_family_not_supported` for a connection that is
/// not a Unix socket. Not on Windows.
Result<PeerCredentials> peer_credentials(const Conn& conn);

}  // namespace netpark
