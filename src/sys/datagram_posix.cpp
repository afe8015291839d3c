#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "sys/datagram_dialect.hpp"
#include "sys/dialect.hpp"
#include "sys/native_address.hpp"

namespace netpark::sys {
namespace {

using Family = Address::Family;

/// What one message's header points to.
struct Envelope {
  NativeAddress address;
  iovec vector;
  /// For the packet information, and what options that were set on the native handle may add.
  alignas(cmsghdr) std::array<std::byte, 128> control;
};

Address destination_of(msghdr& message) {
  for (cmsghdr* each = CMSG_FIRSTHDR(&message); each != nullptr;
       each = CMSG_NXTHDR(&message, each)) {
    if (const auto ip = ipv4_destination_in(*each)) return {std::bit_cast<Address::Ipv4>(*ip), 0};
    if (const auto info = control_of<in6_pktinfo>(*each, IPPROTO_IPV6, IPV6_PKTINFO)) {
      const auto ip = std::bit_cast<Address::Ipv6>(info->ipi6_addr);
      const bool is_link_local = ip[0] == 0xfe && (ip[1] & 0xc0) == 0x80;
      return {ip, 0, is_link_local ? info->ipi6_ifindex : 0};
    }
  }
  return {};
}

void set_source(msghdr& message, const Address& source) {
  if (source.family() == Family::ipv4) {
    set_ipv4_source(message, std::bit_cast<in_addr>(source.ipv4()));
  } else {
    set_control(message, IPPROTO_IPV6, IPV6_PKTINFO,
                in6_pktinfo{std::bit_cast<in6_addr>(source.ipv6()), source.zone()});
  }
}

/// The kernel then has no headers to copy.
Outcome<std::size_t> send_plainly(UdpHandle socket, const Departure& departure) {
  const bool is_named = departure.to != nullptr;
  NativeAddress to = is_named ? NativeAddress(*departure.to, socket.family) : NativeAddress();
  if (::sendto(number_of(socket.handle), departure.data.data(), departure.data.size(), MSG_NOSIGNAL,
               is_named ? to.get() : nullptr, is_named ? to.size : 0) < 0) {
    return last_error();
  }
  return 1;
}

/// A BSD's address starts with its length, which options, unlike calls, do not fill in.
template <class Storage>
void store(NativeAddress address, Storage& storage) {
  std::memcpy(&storage, address.get(), address.size);
  if constexpr (requires { storage.ss_len; })
    storage.ss_len = static_cast<std::uint8_t>(address.size);
}

Outcome<void> set_ipv4_multicast(Handle socket, std::uint32_t interface_index, int hop_limit,
                                 int loop) {
  auto done = set_native_option(socket, IPPROTO_IP, IP_MULTICAST_IF,
                                ip_mreqn{.imr_ifindex = static_cast<int>(interface_index)});
  if (done) done = set_native_option(socket, IPPROTO_IP, IP_MULTICAST_TTL, hop_limit);
  if (done) done = set_native_option(socket, IPPROTO_IP, IP_MULTICAST_LOOP, loop);
  return done;
}

}  // namespace

Outcome<OwnedHandle> open_udp_socket(Family family) {
  auto socket = open_ip_socket(family, SOCK_DGRAM);
  if (socket) hear_only_own_groups({socket->get(), family});
  return socket;
}

Outcome<void> connect_udp(UdpHandle socket, const Address& remote) {
  return connect(socket.handle, remote);
}

Outcome<void> allow_broadcast(UdpHandle socket) {
  return set_native_option(socket.handle, SOL_SOCKET, SO_BROADCAST, 1);
}

Outcome<void> report_destinations(UdpHandle socket) {
  return socket.family == Family::ipv4
             ? set_native_option(socket.handle, IPPROTO_IP, ipv4_destination_option, 1)
             : set_native_option(socket.handle, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
}

Outcome<void> set_membership(UdpHandle socket, const Address& group, std::uint32_t interface_index,
                             bool is_member) {
  if (group.family() == Family::ipv6) {
    return set_native_option(socket.handle, IPPROTO_IPV6,
                             is_member ? IPV6_JOIN_GROUP : IPV6_LEAVE_GROUP,
                             ipv6_mreq{std::bit_cast<in6_addr>(group.ipv6()), interface_index});
  }
  // On the BSDs, only the first form chooses an interface, and only the second takes an index.
  if (interface_index == 0) {
    return set_native_option(socket.handle, IPPROTO_IP,
                             is_member ? IP_ADD_MEMBERSHIP : IP_DROP_MEMBERSHIP,
                             ip_mreq{.imr_multiaddr = std::bit_cast<in_addr>(group.ipv4())});
  }
  group_req request{.gr_interface = interface_index};
  store(NativeAddress(group), request.gr_group);
  return set_native_option(socket.handle, IPPROTO_IP,
                           is_member ? MCAST_JOIN_GROUP : MCAST_LEAVE_GROUP, request);
}

Outcome<void> set_multicast(UdpHandle socket, std::uint32_t interface_index, int hop_limit,
                            bool loop) {
  const int loops = loop ? 1 : 0;
  // An IPv6 socket may send to IPv4 groups too, but not on every system.
  auto done = set_ipv4_multicast(socket.handle, interface_index, hop_limit, loops);
  if (socket.family == Family::ipv4) return done;
  done = set_native_option(socket.handle, IPPROTO_IPV6, IPV6_MULTICAST_IF, interface_index);
  if (done) done = set_native_option(socket.handle, IPPROTO_IPV6, IPV6_MULTICAST_HOPS, hop_limit);
  if (done) done = set_native_option(socket.handle, IPPROTO_IPV6, IPV6_MULTICAST_LOOP, loops);
  return done;
}

Outcome<Arrived> receive_datagrams(UdpHandle socket, std::span<Arrival> arrivals) {
  std::array<Message, most_datagrams> messages;
  std::array<Envelope, most_datagrams> envelopes;
  const std::size_t offered = std::min(arrivals.size(), messages_per_call);
  for (std::size_t index = 0; index < offered; ++index) {
    Envelope& envelope = envelopes[index];
    envelope.vector = to_iovec(arrivals[index].room);
    messages[index].header = {.msg_name = envelope.address.get(),
                              .msg_namelen = envelope.address.size,
                              .msg_iov = &envelope.vector,
                              .msg_iovlen = 1,
                              .msg_control = envelope.control.data(),
                              .msg_controllen = sizeof(envelope.control)};
  }
  const Outcome<Arrived> arrived = receive_messages(socket.handle, {messages.data(), offered});
  for (std::size_t index = 0; arrived && index < arrived->count; ++index) {
    Arrival& arrival = arrivals[index];
    arrival.size = messages[index].size;
    arrival.truncated = (messages[index].header.msg_flags & MSG_TRUNC) != 0;
    arrival.from = envelopes[index].address.to_address();
    arrival.to = destination_of(messages[index].header);
  }
  return arrived;
}

Outcome<std::size_t> send_datagrams(UdpHandle socket, std::span<const Departure> departures) {
  if (departures.size() == 1 && departures.front().from == nullptr) {
    return send_plainly(socket, departures.front());
  }
  std::array<Message, most_datagrams> messages;
  std::array<Envelope, most_datagrams> envelopes;
  const std::size_t offered = std::min(departures.size(), messages_per_call);
  for (std::size_t index = 0; index < offered; ++index) {
    const Departure& departure = departures[index];
    Envelope& envelope = envelopes[index];
    envelope.vector = to_iovec(departure.data);
    msghdr& header = messages[index].header = {.msg_iov = &envelope.vector, .msg_iovlen = 1};
    if (departure.to != nullptr) {
      envelope.address = NativeAddress(*departure.to, socket.family);
      header.msg_name = envelope.address.get();
      header.msg_namelen = envelope.address.size;
    }
    if (departure.from != nullptr) {
      envelope.control = {};
      header.msg_control = envelope.control.data();
      set_source(header, *departure.from);
    }
  }
  return send_messages(socket.handle, {messages.data(), offered});
}

}  // namespace netpark::sys
