#include "sys/datagram_dialect.hpp"

namespace netpark::sys {
namespace {

mmsghdr* native(std::span<Message> messages) {
  static_assert(sizeof(Message) == sizeof(mmsghdr));
  static_assert(offsetof(Message, size) == offsetof(mmsghdr, msg_len));
  return reinterpret_cast<mmsghdr*>(messages.data());
}

}  // namespace

const std::size_t messages_per_call = most_datagrams;

Outcome<Arrived> receive_messages(Handle socket, std::span<Message> messages) {
  const auto count = counted(::recvmmsg(number_of(socket), native(messages),
                                        static_cast<unsigned>(messages.size()), 0, nullptr));
  if (!count) return std::unexpected(count.error());
  // An error that cuts it short is kept for the next call, and the poller reports that.
  return Arrived{.count = *count, .is_drained = *count < messages.size()};
}

Outcome<std::size_t> send_messages(Handle socket, std::span<Message> messages) {
  return counted(::sendmmsg(number_of(socket), native(messages),
                            static_cast<unsigned>(messages.size()), MSG_NOSIGNAL));
}

void hear_only_own_groups(UdpHandle socket) {
  (void)set_native_option(socket.handle, IPPROTO_IP, IP_MULTICAST_ALL, 0);
  if (socket.family != Address::Family::ipv6) return;
  (void)set_native_option(socket.handle, IPPROTO_IPV6, IPV6_MULTICAST_ALL, 0);
}

const int ipv4_destination_option = IP_PKTINFO;

std::optional<in_addr> ipv4_destination_in(cmsghdr& control) {
  const auto info = control_of<in_pktinfo>(control, IPPROTO_IP, IP_PKTINFO);
  return info ? std::optional(info->ipi_addr) : std::nullopt;
}

void set_ipv4_source(msghdr& message, in_addr source) {
  set_control(message, IPPROTO_IP, IP_PKTINFO, in_pktinfo{.ipi_spec_dst = source});
}

}  // namespace netpark::sys
