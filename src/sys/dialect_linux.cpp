#include <linux/sockios.h>
#include <netinet/tcp.h>

#include <atomic>

#include "sys/dialect.hpp"
#include "sys/sigpipe.hpp"
#include "sys/unix_socket.hpp"

namespace netpark::sys {

const int keep_alive_idle_option = TCP_KEEPIDLE;
const int delivery_timeout_option = TCP_USER_TIMEOUT;
const int delivery_timeout_units = 1000;
const int share_port_option = SO_REUSEPORT;
const bool has_abstract_socket_names = true;

void put_off_choice_of_port(Handle socket) {
  (void)set_native_option(socket, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, 1);
}

Outcome<void> check_connect_so_far(Handle /*socket*/) { return {}; }

Outcome<std::size_t> write_without_signal(Handle file, std::span<const iovec> vectors) {
  constexpr int no_signal = 0x100;  // RWF_NOSIGNAL, from Linux 6.18, which older headers lack.
  constexpr off_t current_position = -1;
  static constinit std::atomic<bool> takes_the_flag{true};
  if (takes_the_flag.load(std::memory_order_relaxed)) {
    const auto count =
        counted(::pwritev2(number_of(file), vectors.data(), static_cast<int>(vectors.size()),
                           current_position, no_signal));
    if (count || count.error() != std::errc::operation_not_supported) return count;
    takes_the_flag.store(false, std::memory_order_relaxed);
  }
  return write_with_sigpipe_blocked(file, vectors);
}

Outcome<Credentials> peer_credentials(Handle socket) {
  const auto peer = native_option<ucred>(socket, SOL_SOCKET, SO_PEERCRED);
  if (!peer) return std::unexpected(peer.error());
  return Credentials{.user = peer->uid, .group = peer->gid, .process = peer->pid};
}

std::size_t unacknowledged_bytes(Handle socket) { return queue_size(socket, SIOCOUTQ); }

}  // namespace netpark::sys
