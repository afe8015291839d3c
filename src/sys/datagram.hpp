#pragma once

// What UDP needs beyond socket.hpp. An IPv6 socket takes and gives IPv4 addresses as they are.

#include <cstddef>
#include <cstdint>
#include <span>

#include <netpark/base/address.hpp>
#include <netpark/base/bytes.hpp>

#include "sys/socket.hpp"

namespace netpark::sys {

/// The most that one call takes; it leaves the rest.
inline constexpr std::size_t most_datagrams = 32;

/// A socket, with the family that it was opened for.
struct UdpHandle {
  Handle handle;
  Address::Family family;
};

Outcome<OwnedHandle> open_udp_socket(Address::Family family);
/// Finishes at once. From then on, a datagram that is refused fails a later call.
Outcome<void> connect_udp(UdpHandle socket, const Address& remote);
Outcome<void> allow_broadcast(UdpHandle socket);
/// Makes `receive_datagrams` fill in `to`.
Outcome<void> report_destinations(UdpHandle socket);

// An `interface_index` of 0 leaves the choice to the system.

Outcome<void> set_membership(UdpHandle socket, const Address& group, std::uint32_t interface_index,
                             bool is_member);
Outcome<void> set_multicast(UdpHandle socket, std::uint32_t interface_index, int hop_limit,
                            bool loop);

struct Arrival {
  MutableBytes room;
  std::size_t size = 0;  // At most that of `room`.
  bool truncated = false;
  Address from;
  Address to;  // With port 0. Empty unless it is reported.
};

struct Arrived {
  std::size_t count = 0;
  bool is_drained = false;  // The next call would have blocked.
};

/// Fills in at least one.
Outcome<Arrived> receive_datagrams(UdpHandle socket, std::span<Arrival> arrivals);

/// Its addresses are IPv4 or IPv6.
struct Departure {
  Bytes data;
  const Address* to = nullptr;    // Null for the peer of a connected socket.
  const Address* from = nullptr;  // Null to let the system choose. Its port is ignored.
};

/// How many of the first were sent, which is at least one. An error is that of the first.
Outcome<std::size_t> send_datagrams(UdpHandle socket, std::span<const Departure> departures);

}  // namespace netpark::sys
