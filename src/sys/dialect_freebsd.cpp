#include "sys/dialect.hpp"
#include "sys/sigpipe.hpp"
#include "sys/unix_socket.hpp"

// These need the types that the above brings.
#include <netinet/tcp.h>
#include <sys/filio.h>
#include <sys/ucred.h>

namespace netpark::sys {

const int keep_alive_idle_option = TCP_KEEPIDLE;
const int delivery_timeout_option = TCP_MAXUNACKTIME;
const int delivery_timeout_units = 1;
const int share_port_option = SO_REUSEPORT_LB;  // With `SO_REUSEPORT`, one socket gets everything.

Outcome<std::size_t> write_without_signal(Handle file, std::span<const iovec> vectors) {
  return write_with_sigpipe_blocked(file, vectors);
}

Outcome<Credentials> peer_credentials(Handle socket) {
  const auto peer = native_option<xucred>(socket, SOL_LOCAL, LOCAL_PEERCRED);
  if (!peer) return std::unexpected(peer.error());
  return Credentials{.user = peer->cr_uid, .group = peer->cr_groups[0], .process = peer->cr_pid};
}

std::size_t unacknowledged_bytes(Handle socket) { return queue_size(socket, FIONWRITE); }

}  // namespace netpark::sys
