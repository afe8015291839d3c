// Winsock takes one datagram a call.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "sys/datagram.hpp"
#include "sys/native_address.hpp"

namespace netpark::sys {
namespace {

using Family = Address::Family;

/// SIO_UDP_NETRESET, which older headers lack.
constexpr DWORD report_expired_hop_limit = _WSAIOW(IOC_VENDOR, 15);

/// For the packet information, and what options that were set on the native handle may add.
struct Control {
  [[nodiscard]] WSABUF room() noexcept { return {sizeof(bytes), bytes.data()}; }

  template <class Info>
  WSABUF hold(int level, int type, const Info& info) noexcept {
    const WSACMSGHDR header{sizeof(WSACMSGHDR) + sizeof(info), level, type};
    std::memcpy(bytes.data(), &header, sizeof(header));
    std::memcpy(bytes.data() + sizeof(header), &info, sizeof(info));
    return {static_cast<ULONG>(WSA_CMSG_SPACE(sizeof(info))), bytes.data()};
  }

  alignas(WSACMSGHDR) std::array<char, 128> bytes{};
};

template <class Slice>
WSABUF buffer_of(const Slice& slice) noexcept {
  return {static_cast<ULONG>(std::min<std::size_t>(slice.size(), std::numeric_limits<int>::max())),
          reinterpret_cast<char*>(const_cast<std::byte*>(slice.data()))};
}

template <class Info>
Info info_in(const WSACMSGHDR& header) noexcept {
  Info info;
  std::memcpy(&info, &header + 1, sizeof(info));
  return info;
}

Address destination_of(WSAMSG& message) {
  for (WSACMSGHDR* each = WSA_CMSG_FIRSTHDR(&message); each != nullptr;
       each = WSA_CMSG_NXTHDR(&message, each)) {
    if (each->cmsg_level == IPPROTO_IP && each->cmsg_type == IP_PKTINFO) {
      return {std::bit_cast<Address::Ipv4>(info_in<in_pktinfo>(*each).ipi_addr), 0};
    }
    if (each->cmsg_level == IPPROTO_IPV6 && each->cmsg_type == IPV6_PKTINFO) {
      const auto info = info_in<in6_pktinfo>(*each);
      const bool is_link_local = IN6_IS_ADDR_LINKLOCAL(&info.ipi6_addr) != 0;
      return {std::bit_cast<Address::Ipv6>(info.ipi6_addr), 0,
              is_link_local ? info.ipi6_ifindex : 0};
    }
  }
  return {};
}

WSABUF name_source(Control& control, const Address& source) noexcept {
  if (source.family() == Family::ipv4) {
    return control.hold(IPPROTO_IP, IP_PKTINFO, in_pktinfo{std::bit_cast<in_addr>(source.ipv4())});
  }
  return control.hold(IPPROTO_IPV6, IPV6_PKTINFO,
                      in6_pktinfo{std::bit_cast<in6_addr>(source.ipv6()), source.zone()});
}

/// Unless told not to, Windows fails the next receive when any datagram was not delivered. One
/// client that has left would then stop a server. A provider that cannot be told never does so.
void report_undelivered(Handle socket, bool reports) {
  for (const DWORD code : {DWORD{SIO_UDP_CONNRESET}, report_expired_hop_limit}) {
    (void)control(socket, code, BOOL{reports ? TRUE : FALSE});
  }
}

/// IPv4's options take an interface's index in the form of an address, 0.0.0.0/8.
in_addr as_address(std::uint32_t interface_index) noexcept {
  return std::bit_cast<in_addr>(htonl(interface_index));
}

}  // namespace

Outcome<OwnedHandle> open_udp_socket(Family family) {
  auto socket = open_ip_socket(family, SOCK_DGRAM);
  if (socket) report_undelivered(socket->get(), false);
  return socket;
}

Outcome<void> connect_udp(UdpHandle socket, const Address& remote) {
  report_undelivered(socket.handle, true);
  return connect(socket.handle, remote);
}

Outcome<void> allow_broadcast(UdpHandle socket) {
  return set_native_option(socket.handle, SOL_SOCKET, SO_BROADCAST, 1);
}

Outcome<void> report_destinations(UdpHandle socket) {
  // A socket of both families needs both options. One for IPv6 alone refuses the first.
  const auto for_ipv4 = set_native_option(socket.handle, IPPROTO_IP, IP_PKTINFO, 1);
  if (socket.family == Family::ipv4) return for_ipv4;
  return set_native_option(socket.handle, IPPROTO_IPV6, IPV6_PKTINFO, 1);
}

Outcome<void> set_membership(UdpHandle socket, const Address& group, std::uint32_t interface_index,
                             bool is_member) {
  if (group.family() == Family::ipv4) {
    return set_native_option(
        socket.handle, IPPROTO_IP, is_member ? IP_ADD_MEMBERSHIP : IP_DROP_MEMBERSHIP,
        ip_mreq{std::bit_cast<in_addr>(group.ipv4()), as_address(interface_index)});
  }
  return set_native_option(socket.handle, IPPROTO_IPV6,
                           is_member ? IPV6_ADD_MEMBERSHIP : IPV6_DROP_MEMBERSHIP,
                           ipv6_mreq{std::bit_cast<in6_addr>(group.ipv6()), interface_index});
}

Outcome<void> set_multicast(UdpHandle socket, std::uint32_t interface_index, int hop_limit,
                            bool loop) {
  const auto set_all = [&](int level, std::array<int, 3> names, auto which_interface) {
    auto done = set_native_option(socket.handle, level, names[0], which_interface);
    if (done) done = set_native_option(socket.handle, level, names[1], hop_limit);
    if (done) done = set_native_option(socket.handle, level, names[2], loop ? 1 : 0);
    return done;
  };
  const auto for_ipv4 = set_all(IPPROTO_IP, {IP_MULTICAST_IF, IP_MULTICAST_TTL, IP_MULTICAST_LOOP},
                                as_address(interface_index));
  if (socket.family == Family::ipv4) return for_ipv4;
  return set_all(IPPROTO_IPV6, {IPV6_MULTICAST_IF, IPV6_MULTICAST_HOPS, IPV6_MULTICAST_LOOP},
                 interface_index);
}

Outcome<Arrived> receive_datagrams(UdpHandle socket, std::span<Arrival> arrivals) {
  const auto receive_message = find_extension<LPFN_WSARECVMSG>(socket.handle, WSAID_WSARECVMSG);
  if (!receive_message) return std::unexpected(receive_message.error());
  Arrival& arrival = arrivals.front();
  NativeAddress from;
  WSABUF room = buffer_of(arrival.room);
  Control details;
  WSAMSG message{from.get(), from.size, &room, 1, details.room(), 0};
  DWORD size = 0;
  if ((*receive_message)(number_of(socket.handle), &message, &size, nullptr, nullptr) != 0) {
    const std::errc error = for_datagrams(last_error().error());
    if (error != std::errc::message_size) return std::unexpected(error);
    // The same error may mean that only the control data was cut.
    if ((message.dwFlags & MSG_CTRUNC) == 0) message.dwFlags |= MSG_TRUNC;
  }
  arrival.truncated = (message.dwFlags & MSG_TRUNC) != 0;
  arrival.size = arrival.truncated ? room.len : size;
  arrival.from = from.to_address();
  arrival.to = destination_of(message);
  return Arrived{.count = 1};
}

Outcome<std::size_t> send_datagrams(UdpHandle socket, std::span<const Departure> departures) {
  const Departure& departure = departures.front();
  WSABUF data = buffer_of(departure.data);
  WSAMSG message{.lpBuffers = &data, .dwBufferCount = 1};
  NativeAddress to;
  if (departure.to != nullptr) {
    to = NativeAddress(*departure.to, socket.family);
    message.name = to.get();
    message.namelen = to.size;
  }
  Control details;
  if (departure.from != nullptr) message.Control = name_source(details, *departure.from);
  DWORD size = 0;
  if (::WSASendMsg(number_of(socket.handle), &message, 0, &size, nullptr, nullptr) == 0) return 1;
  return std::unexpected(for_datagrams(last_error().error()));
}

}  // namespace netpark::sys
