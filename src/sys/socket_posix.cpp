#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <limits>

#include "sys/native_address.hpp"
#include "sys/posix.hpp"
#include "sys/socket.hpp"

namespace netpark::sys {
namespace {

Outcome<void> succeeded(int status) { return status == 0 ? Outcome<void>() : last_error(); }

Outcome<std::size_t> counted(ssize_t count) {
  if (count < 0) return last_error();
  return static_cast<std::size_t>(count);
}

std::size_t queue_size(Handle socket, unsigned long request) {
  int count = 0;
  return ::ioctl(number_of(socket), request, &count) == 0 ? static_cast<std::size_t>(count) : 0;
}

template <class Value>
Outcome<void> set_native_option(Handle socket, int level, int name, Value value) {
  return succeeded(::setsockopt(number_of(socket), level, name, &value, sizeof(value)));
}

template <class Slice, class Call>
Outcome<std::size_t> with_message(std::span<const Slice> slices, Call call) {
  std::array<iovec, most_slices> vectors;
  slices = slices.first(std::min(slices.size(), vectors.size()));
  std::ranges::transform(slices, vectors.begin(), to_iovec<Slice>);
  msghdr message{};
  message.msg_iov = vectors.data();
  message.msg_iovlen = slices.size();
  return counted(call(&message));
}

}  // namespace

void close(Handle handle) noexcept { ::close(number_of(handle)); }

Outcome<OwnedHandle> open_tcp_socket(Address::Family family) {
  if (family != Address::Family::ipv4 && family != Address::Family::ipv6) {
    return std::unexpected(std::errc::address_family_not_supported);
  }
  const int domain = family == Address::Family::ipv4 ? AF_INET : AF_INET6;
  const int socket = ::socket(domain, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (socket < 0) return last_error();
  return OwnedHandle(Handle{socket});
}

Outcome<void> bind(Handle socket, const Address& address) {
  NativeAddress native(address);
  return succeeded(::bind(number_of(socket), native.get(), native.size));
}

Outcome<void> bind_source(Handle socket, const Address& address) {
  (void)set_native_option(socket, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, 1);
  return bind(socket, address);
}

Outcome<void> listen(Handle socket, int backlog) {
  // The kernel lowers the backlog to its own limit.
  const int largest = std::numeric_limits<int>::max();
  return succeeded(::listen(number_of(socket), backlog > 0 ? backlog : largest));
}

Outcome<Accepted> accept(Handle listener) {
  NativeAddress remote;
  int socket = -1;
  do {
    socket =
        ::accept4(number_of(listener), remote.get(), &remote.size, SOCK_NONBLOCK | SOCK_CLOEXEC);
  } while (socket < 0 && errno == ECONNABORTED);
  if (socket < 0) return last_error();
  return Accepted{OwnedHandle(Handle{socket}), remote.to_address()};
}

Outcome<void> connect(Handle socket, const Address& address) {
  NativeAddress native(address);
  if (::connect(number_of(socket), native.get(), native.size) == 0 || errno == EISCONN) return {};
  if (errno == EINPROGRESS || errno == EALREADY) {
    return std::unexpected(std::errc::operation_would_block);
  }
  // Here EAGAIN means that no local port is free, and no event will follow.
  if (errno == EAGAIN) return std::unexpected(std::errc::address_not_available);
  return last_error();
}

Outcome<void> shut_down_sending(Handle socket) {
  return succeeded(::shutdown(number_of(socket), SHUT_WR));
}

Outcome<Address> local_address(Handle socket) {
  NativeAddress local;
  if (::getsockname(number_of(socket), local.get(), &local.size) != 0) return last_error();
  return local.to_address();
}

Outcome<std::size_t> receive(Handle socket, MutableBytes into) {
  return counted(::recv(number_of(socket), into.data(), into.size(), 0));
}

Outcome<std::size_t> receive(Handle socket, std::span<const MutableBytes> into) {
  return with_message(
      into, [socket](msghdr* message) { return ::recvmsg(number_of(socket), message, 0); });
}

Outcome<std::size_t> peek(Handle socket) {
  std::byte first{};
  return counted(::recv(number_of(socket), &first, 1, MSG_PEEK));
}

Outcome<std::size_t> send(Handle socket, Bytes bytes) {
  return counted(::send(number_of(socket), bytes.data(), bytes.size(), MSG_NOSIGNAL));
}

Outcome<std::size_t> send(Handle socket, std::span<const Bytes> slices) {
  return with_message(slices, [socket](const msghdr* message) {
    return ::sendmsg(number_of(socket), message, MSG_NOSIGNAL);
  });
}

std::size_t unacknowledged_bytes(Handle socket) { return queue_size(socket, SIOCOUTQ); }
std::size_t unread_bytes(Handle socket) { return queue_size(socket, FIONREAD); }

Outcome<void> set_option(Handle socket, Option option, int value) {
  const auto set = [&](int level, int name) {
    return set_native_option(socket, level, name, value);
  };
  switch (option) {
    case Option::no_delay:
      return set(IPPROTO_TCP, TCP_NODELAY);
    case Option::keep_alive:
      return set(SOL_SOCKET, SO_KEEPALIVE);
    case Option::keep_alive_idle_seconds:
      return set(IPPROTO_TCP, TCP_KEEPIDLE);
    case Option::keep_alive_interval_seconds:
      return set(IPPROTO_TCP, TCP_KEEPINTVL);
    case Option::keep_alive_probes:
      return set(IPPROTO_TCP, TCP_KEEPCNT);
    case Option::receive_buffer:
      return set(SOL_SOCKET, SO_RCVBUF);
    case Option::send_buffer:
      return set(SOL_SOCKET, SO_SNDBUF);
    case Option::reuse_address:
      return set(SOL_SOCKET, SO_REUSEADDR);
    case Option::reuse_port:
      return set(SOL_SOCKET, SO_REUSEPORT);
    case Option::ipv6_only:
      return set(IPPROTO_IPV6, IPV6_V6ONLY);
  }
  return std::unexpected(std::errc::no_protocol_option);
}

Outcome<void> reset_on_close(Handle socket) {
  return set_native_option(socket, SOL_SOCKET, SO_LINGER, linger{.l_onoff = 1, .l_linger = 0});
}

}  // namespace netpark::sys
