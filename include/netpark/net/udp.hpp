#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <netpark/base/address.hpp>
#include <netpark/base/error.hpp>
#include <netpark/net/datagram.hpp>
#include <netpark/net/resolve.hpp>
#include <netpark/net/udp_operations.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark {

struct UdpOptions {
  /// For `dial_udp`: the address to send from. If it is empty, or its port is 0, the system
  /// chooses. A name is looked up only in its family.
  Address local;
  /// What arrives beyond this is cut off, and the datagram marked. The default cuts nothing.
  std::size_t largest_datagram = 65535;
  /// The sizes of the kernel's buffers. 0 is the system's default.
  std::size_t receive_buffer = 0;
  std::size_t send_buffer = 0;
  /// Let `send_to` hold replies back while more requests wait, to send them in one call.
  bool batch_replies = true;
  /// Allow sending to broadcast addresses.
  bool broadcast = false;
  /// Let other sockets that set this share the port. Each gets all that is sent to its groups.
  bool reuse_port = false;
  /// Keep `:port` and `[::]:port` from taking IPv4 datagrams too.
  bool ipv6_only = false;
  /// For `dial_udp`: what looks names up. If it is empty, the system does.
  Resolver resolver;
};

/// How a socket sends to groups.
struct MulticastOptions {
  /// Such as `eth0`. If it is empty, the routing table chooses.
  std::string interface_name;
  /// From 0 to 255. At 1, a datagram passes no router.
  int hop_limit = 1;
  /// Whether members on this host get it too.
  bool loop = true;
};

/// A UDP socket. Copies of the handle share it, and the last one closes it; one that is
/// default-made or moved from acts as closed. Any task or thread may call any method.
///
/// Every wait can fail with `closed`, `cancelled` or `timeout`, or with the system's error. On a
/// connected socket that may be `std::errc::connection_refused`, for an earlier datagram. The
/// socket is usable after any error but `closed`.
class UdpSocket {
 public:
  UdpSocket() = default;
  explicit UdpSocket(detail::EndpointHandle socket) noexcept : socket_(std::move(socket)) {}

  /// Waits for a datagram, and holds no buffer meanwhile. One that fails has taken none.
  ReceiveDatagramOperation receive() const noexcept {
    return ReceiveDatagramOperation(socket_.get());
  }
  /// The same, for at least one and as many as are at hand; gives the count.
  ReceiveBatchOperation receive_batch(std::span<Datagram> into) const noexcept {
    return {socket_.get(), into};
  }

  /// Sends one datagram; its bytes must last until this returns. A reply (to a `Datagram::from`)
  /// may be held back briefly while more requests wait. If it fails then, that is logged, and
  /// `flush` gives the error.
  SendDatagramOperation send_to(Bytes data, const UdpPeer& to) const noexcept {
    return {socket_.get(), data, to};
  }
  /// To the peer of a connected socket.
  SendDatagramOperation send(Bytes data) const noexcept { return send_to(data, {}); }
  /// Sends them in order, and holds none back. It stops at an error, which names that datagram's
  /// address, and whose `transferred` is the number before it.
  SendBatchOperation send_batch(std::span<const OutgoingDatagram> batch) const noexcept {
    return {socket_.get(), batch};
  }
  /// Waits until held replies have gone, as they do without it. Fails with the error of the first
  /// that could not be sent since the last `flush`.
  FlushRepliesOperation flush() const noexcept { return FlushRepliesOperation(socket_.get()); }

  /// Starts and stops receiving what is sent to `group` and this socket's port; the group's own
  /// port is ignored. With no interface, the routing table chooses one.
  Result<void> join(const Address& group, std::string_view interface_name = {}) const;
  Result<void> leave(const Address& group, std::string_view interface_name = {}) const;
  Result<void> set_multicast(const MulticastOptions& options) const;

  /// As `Conn`'s.
  void set_deadline(Deadline deadline) const noexcept;
  void set_read_deadline(Deadline deadline) const noexcept;
  void set_write_deadline(Deadline deadline) const noexcept;
  /// Ends every wait with `closed`, sends any held replies, and frees the port.
  void close() const noexcept;

  [[nodiscard]] Address local_address() const noexcept;
  /// Empty unless it is connected.
  [[nodiscard]] Address remote_address() const noexcept;
  /// As `Conn::native_handle`.
  [[nodiscard]] std::intptr_t native_handle() const noexcept;

 private:
  detail::EndpointHandle socket_;
};

/// A socket that exchanges datagrams with anybody. `:port` is every interface, IPv4 and IPv6. It
/// needs no runtime.
Result<UdpSocket> listen_udp(std::string_view address, const UdpOptions& options = {});
Result<UdpSocket> listen_udp(const Address& address, const UdpOptions& options = {});

/// A socket that is connected to one peer. It sends nothing, so it neither waits nor needs a
/// runtime.
Result<UdpSocket> dial_udp(const Address& address, const UdpOptions& options = {});
/// The same for `name:port`, or what `Address::parse` takes. Of a name's addresses, it takes the
/// first that this machine has a route to. Fails as `resolve` does, or with the system's error.
Task<Result<UdpSocket>> dial_udp(std::string_view address, const UdpOptions& options = {});

}  // namespace netpark
