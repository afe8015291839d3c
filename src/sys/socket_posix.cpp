#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <limits>

#include "sys/dialect.hpp"
#include "sys/native_address.hpp"
#include "sys/posix.hpp"
#include "sys/socket.hpp"

namespace netpark::sys {
namespace {

template <class Slice, class Call>
Outcome<std::size_t> with_message(std::span<const Slice> slices, std::size_t limit, Call call) {
  Vectors vectors(slices, limit);
  msghdr message{};
  message.msg_iov = vectors.get().data();
  message.msg_iovlen = static_cast<decltype(message.msg_iovlen)>(vectors.get().size());
  return counted(call(&message));
}

bool has_options_at(Handle handle, int level) {
  const Outcome<Address> local = local_address(handle);
  if (!local) return local.error() != std::errc::not_a_socket;
  return level == SOL_SOCKET || local->family() != Address::Family::unix_socket;
}

}  // namespace

void close(Handle handle) noexcept { ::close(number_of(handle)); }

Outcome<void> bind_source(Handle socket, const Address& address) {
  put_off_choice_of_port(socket);
  return bind(socket, address);
}

Outcome<void> listen(Handle socket, int backlog) {
  // The kernel lowers the backlog to its own limit.
  const int largest = std::numeric_limits<int>::max();
  return succeeded(::listen(number_of(socket), backlog > 0 ? backlog : largest));
}

Outcome<Accepted> accept(Handle listener) {
  for (;;) {
    NativeAddress remote;
    auto socket = accept_socket(listener, remote.get(), &remote.size);
    if (socket) return Accepted{std::move(*socket), remote.to_address()};
    if (socket.error() != std::errc::connection_aborted) return std::unexpected(socket.error());
  }
}

Outcome<void> connect(Handle socket, const Address& address) {
  if (auto going = check_connect_so_far(socket); !going) return going;
  NativeAddress native(address);
  if (::connect(number_of(socket), native.get(), native.size) == 0 || errno == EISCONN) return {};
  if (errno == EINPROGRESS || errno == EALREADY) {
    return std::unexpected(std::errc::operation_would_block);
  }
  // Here EAGAIN means that no local port is free, or that a Unix listener's queue is full. Either
  // way, no event will follow.
  if (errno == EAGAIN) {
    const bool is_unix = address.family() == Address::Family::unix_socket;
    return std::unexpected(is_unix ? std::errc::device_or_resource_busy
                                   : std::errc::address_not_available);
  }
  return last_error();
}

Outcome<void> shut_down_sending(Handle socket) {
  return succeeded(::shutdown(number_of(socket), SHUT_WR));
}

Outcome<std::size_t> receive(Handle socket, MutableBytes into) {
  return counted(::recv(number_of(socket), into.data(), std::min(into.size(), most_bytes), 0));
}

Outcome<std::size_t> receive(Handle socket, std::span<const MutableBytes> into) {
  return with_message(into, most_bytes, [socket](msghdr* message) {
    return ::recvmsg(number_of(socket), message, 0);
  });
}

Outcome<std::size_t> peek(Handle socket) {
  std::byte first{};
  return counted(::recv(number_of(socket), &first, 1, MSG_PEEK));
}

Outcome<std::size_t> send(Handle socket, Bytes bytes) {
  return counted(
      ::send(number_of(socket), bytes.data(), std::min(bytes.size(), largest_send), MSG_NOSIGNAL));
}

Outcome<std::size_t> send(Handle socket, std::span<const Bytes> slices) {
  return with_message(slices, largest_send, [socket](const msghdr* message) {
    return ::sendmsg(number_of(socket), message, MSG_NOSIGNAL);
  });
}

std::size_t unread_bytes(Handle socket) { return queue_size(socket, FIONREAD); }

Outcome<void> set_option(Handle socket, Option option, int value) {
  const auto set = [&](int level, int name) {
    const Outcome<void> done = set_native_option(socket, level, name, value);
    return done || has_options_at(socket, level) ? done : Outcome<void>();
  };
  switch (option) {
    case Option::no_delay:
      return set(IPPROTO_TCP, TCP_NODELAY);
    case Option::keep_alive:
      return set(SOL_SOCKET, SO_KEEPALIVE);
    case Option::keep_alive_idle_seconds:
      return set(IPPROTO_TCP, keep_alive_idle_option);
    case Option::keep_alive_interval_seconds:
      return set(IPPROTO_TCP, TCP_KEEPINTVL);
    case Option::keep_alive_probes:
      return set(IPPROTO_TCP, TCP_KEEPCNT);
    case Option::delivery_timeout_seconds:
      value = std::min(value, std::numeric_limits<int>::max() / delivery_timeout_units) *
              delivery_timeout_units;
      return set(IPPROTO_TCP, delivery_timeout_option);
    case Option::receive_buffer:
      return set(SOL_SOCKET, SO_RCVBUF);
    case Option::send_buffer:
      return set(SOL_SOCKET, SO_SNDBUF);
    case Option::reuse_address:
      return set(SOL_SOCKET, SO_REUSEADDR);
    case Option::reuse_port:
      return set(SOL_SOCKET, share_port_option);
    case Option::ipv6_only:
      return set(IPPROTO_IPV6, IPV6_V6ONLY);
  }
  return std::unexpected(std::errc::no_protocol_option);
}

}  // namespace netpark::sys
