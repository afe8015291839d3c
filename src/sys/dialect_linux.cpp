#include <linux/sockios.h>
#include <netinet/tcp.h>

#include "sys/dialect.hpp"

namespace netpark::sys {

const int keep_alive_idle_option = TCP_KEEPIDLE;
const int share_port_option = SO_REUSEPORT;

void put_off_choice_of_port(Handle socket) {
  (void)set_native_option(socket, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, 1);
}

Outcome<void> check_connect_so_far(Handle /*socket*/) { return {}; }

std::size_t unacknowledged_bytes(Handle socket) { return queue_size(socket, SIOCOUTQ); }

}  // namespace netpark::sys
