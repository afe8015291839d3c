#pragma once

#include <netpark/base/address.hpp>
#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>

namespace netpark {

/// Where a datagram came from, or is to go. Any `Address` converts to one. It prints and compares
/// as the peer's address, and also knows which of ours the peer sent to.
struct UdpPeer : Address {
  UdpPeer() = default;
  UdpPeer(const Address& remote, const Address& ours = {}) noexcept
      : Address(remote), local(ours) {}

  /// The address that the peer sent to, which may be a group's. A reply leaves from it if it can.
  Address local;
};

struct Datagram {
  /// It may be empty.
  Buffer data;
  UdpPeer from;
  /// It was larger than `UdpOptions::largest_datagram`, and the rest is lost.
  bool truncated = false;
};

struct OutgoingDatagram {
  Bytes data;
  /// Empty for the peer of a connected socket.
  UdpPeer to;
};

}  // namespace netpark
