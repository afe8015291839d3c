#include "sys/datagram_dialect.hpp"

namespace netpark::sys {

const int ipv4_destination_option = IP_PKTINFO;

std::optional<in_addr> ipv4_destination_in(cmsghdr& control) {
  const auto info = control_of<in_pktinfo>(control, IPPROTO_IP, IP_PKTINFO);
  return info ? std::optional(info->ipi_addr) : std::nullopt;
}

void set_ipv4_source(msghdr& message, in_addr source) {
  set_control(message, IPPROTO_IP, IP_PKTINFO, in_pktinfo{.ipi_spec_dst = source});
}

}  // namespace netpark::sys
