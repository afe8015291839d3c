#include "sys/socket.hpp"

#include "sys/native.hpp"

namespace netpark::sys {

Outcome<OwnedHandle> open_tcp_socket(Address::Family family) {
  return open_ip_socket(family, SOCK_STREAM);
}

}  // namespace netpark::sys
