#include "sys/datagram_dialect.hpp"

namespace netpark::sys {

const int ipv4_destination_option = IP_RECVDSTADDR;

std::optional<in_addr> ipv4_destination_in(cmsghdr& control) {
  return control_of<in_addr>(control, IPPROTO_IP, IP_RECVDSTADDR);
}

void set_ipv4_source(msghdr& message, in_addr source) {
  set_control(message, IPPROTO_IP, IP_SENDSRCADDR, source);
}

}  // namespace netpark::sys
