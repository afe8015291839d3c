#include <netpark/net/peer_credentials.hpp>

#include "sys/unix_socket.hpp"

namespace netpark {

Result<PeerCredentials> peer_credentials(const Conn& conn) {
  const Address remote = conn.remote_address();
  const auto failure = [&remote](std::error_code cause) {
    return std::unexpected(Error(cause, "peer_credentials", remote));
  };
  if (remote.family() != Address::Family::unix_socket && conn != Conn()) {
    return failure(std::make_error_code(std::errc::address_family_not_supported));
  }
  const auto peer = sys::peer_credentials(static_cast<sys::Handle>(conn.native_handle()));
  // If it is open now, its number cannot have been another socket's during the call.
  if (conn.native_handle() < 0) return failure(Errc::closed);
  if (!peer) return failure(std::make_error_code(peer.error()));
  return PeerCredentials{.user = peer->user, .group = peer->group, .process = peer->process};
}

}  // namespace netpark
