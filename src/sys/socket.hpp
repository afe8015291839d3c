#pragma once

// Sockets, one call each. Every socket is non-blocking and closed on exec, and none raises SIGPIPE.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <expected>
#include <span>
#include <system_error>
#include <utility>

#include <netpark/base/address.hpp>
#include <netpark/base/bytes.hpp>

namespace netpark::sys {

/// The most that one call sends on a stream. More would only queue in the socket, and leave the
/// processor's cache there, while the worker's other connections wait. It is just under two of
/// TCP's largest segments.
inline constexpr std::size_t largest_send = std::size_t{112} << 10;

template <class T>
using Outcome = std::expected<T, std::errc>;

/// The system's name for a socket or a file.
enum class Handle : int { none = -1 };

void close(Handle handle) noexcept;

/// Closes its handle, unless it was released.
class OwnedHandle {
 public:
  explicit OwnedHandle(Handle handle = Handle::none) noexcept : handle_(handle) {}
  OwnedHandle(OwnedHandle&& other) noexcept : handle_(other.release()) {}
  OwnedHandle& operator=(OwnedHandle other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~OwnedHandle() {
    if (handle_ != Handle::none) close(handle_);
  }

  [[nodiscard]] Handle get() const noexcept { return handle_; }
  Handle release() noexcept { return std::exchange(handle_, Handle::none); }

 private:
  Handle handle_;
};

struct Accepted {
  OwnedHandle socket;
  Address remote;
};

Outcome<OwnedHandle> open_tcp_socket(Address::Family family);
Outcome<void> bind(Handle socket, const Address& address);
/// Binds a socket that is about to connect. Port 0 is chosen at the connect, which scales better.
Outcome<void> bind_source(Handle socket, const Address& address);
/// A `backlog` of 0 is the system's largest.
Outcome<void> listen(Handle socket, int backlog);
/// Passes over connections that failed while they were queued.
Outcome<Accepted> accept(Handle listener);
/// Call it again until it stops saying `operation_would_block`. A Unix listener whose queue is full
/// is `device_or_resource_busy`.
Outcome<void> connect(Handle socket, const Address& address);
Outcome<void> shut_down_sending(Handle socket);
Outcome<Address> local_address(Handle socket);

/// The most slices that one call takes; it leaves the rest.
inline constexpr std::size_t most_slices = 1024;

Outcome<std::size_t> receive(Handle socket, MutableBytes into);
Outcome<std::size_t> receive(Handle socket, std::span<const MutableBytes> into);
/// 1 if a byte can be received, and 0 at the end of the stream.
Outcome<std::size_t> peek(Handle socket);
Outcome<std::size_t> send(Handle socket, Bytes bytes);
Outcome<std::size_t> send(Handle socket, std::span<const Bytes> slices);

/// How many bytes the peer has yet to acknowledge.
std::size_t unacknowledged_bytes(Handle socket);
/// How many bytes have arrived and not been received.
std::size_t unread_bytes(Handle socket);

enum class Option : std::uint8_t {
  no_delay,
  keep_alive,
  keep_alive_idle_seconds,
  keep_alive_interval_seconds,
  keep_alive_probes,
  delivery_timeout_seconds,
  receive_buffer,
  send_buffer,
  reuse_address,
  reuse_port,
  ipv6_only,
};

/// Does nothing to a descriptor that has no such option: a pipe, or a Unix socket for one of TCP's.
Outcome<void> set_option(Handle socket, Option option, int value);
/// Makes `close` discard unsent bytes and reset the connection.
Outcome<void> reset_on_close(Handle socket);

}  // namespace netpark::sys
