#include "sys/dialect.hpp"

// These need the types that the above brings.
#include <netinet/tcp.h>
#include <sys/filio.h>

namespace netpark::sys {

const int keep_alive_idle_option = TCP_KEEPIDLE;
const int share_port_option = SO_REUSEPORT_LB;  // With `SO_REUSEPORT`, one socket gets everything.

std::size_t unacknowledged_bytes(Handle socket) { return queue_size(socket, FIONWRITE); }

}  // namespace netpark::sys
