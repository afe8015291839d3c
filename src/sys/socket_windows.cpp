#include <algorithm>
#include <array>
#include <limits>

#include "sys/native_address.hpp"
#include "sys/socket.hpp"
#include "sys/windows.hpp"

namespace netpark::sys {
namespace {

constexpr std::size_t largest_receive = std::numeric_limits<int>::max();

// From Windows 10 1709. Older headers lack them.
constexpr int keep_alive_idle = 3;              // TCP_KEEPIDLE
constexpr int delivery_timeout = 5;             // TCP_MAXRT
constexpr int keep_alive_probes = 16;           // TCP_KEEPCNT
constexpr int keep_alive_interval = 17;         // TCP_KEEPINTVL
constexpr int choose_port_at_connect = 0x3007;  // SO_REUSE_UNICASTPORT

Outcome<void> stop_blocking(Handle socket) {
  u_long on = 1;
  return succeeded(::ioctlsocket(number_of(socket), static_cast<long>(FIONBIO), &on));
}

/// The first slices of a list, up to `limit` bytes in all, as Winsock takes them.
class Buffers {
 public:
  template <class Slice>
  Buffers(std::span<const Slice> slices, std::size_t limit) noexcept {
    for (const Slice& slice : slices) {
      if (count_ == buffers_.size() || limit == 0) break;
      const std::size_t size = std::min(slice.size(), limit);
      limit -= size;
      buffers_[count_++] = {static_cast<ULONG>(size),
                            reinterpret_cast<char*>(const_cast<std::byte*>(slice.data()))};
    }
  }

  WSABUF* data() noexcept { return buffers_.data(); }
  [[nodiscard]] DWORD size() const noexcept { return count_; }

 private:
  std::array<WSABUF, most_slices> buffers_;
  DWORD count_ = 0;
};

/// Wine can take a reset off the socket beneath it, which then reads as if the stream had ended.
bool hides_a_reset(Handle socket) {
  pollfd state{.fd = number_of(socket), .events = POLLIN};
  return is_wine() && ::WSAPoll(&state, 1, 0) == 1 && (state.revents & POLLERR) != 0;
}

Outcome<std::size_t> receive_with(Handle socket, std::span<const MutableBytes> into, DWORD flags) {
  Buffers buffers(into, largest_receive);
  DWORD count = 0;
  if (::WSARecv(number_of(socket), buffers.data(), buffers.size(), &count, &flags, nullptr,
                nullptr) != 0) {
    return last_error();
  }
  if (count == 0 && hides_a_reset(socket)) return std::unexpected(std::errc::connection_reset);
  return count;
}

/// Wine lacks these options.
Outcome<void> set_tcp_time(Handle socket, int name, int value, int largest) {
  if (value < 1 || value > largest) return std::unexpected(std::errc::invalid_argument);
  const auto set = set_native_option(socket, IPPROTO_TCP, name, value);
  return set || native_option<int>(socket, IPPROTO_TCP, name) ? set : Outcome<void>();
}

}  // namespace

void close(Handle handle) noexcept { ::closesocket(number_of(handle)); }

Outcome<OwnedHandle> open_socket(int family, int type) {
  start_sockets();
  const SOCKET opened =
      ::WSASocketW(family, type, 0, nullptr, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
  if (opened == INVALID_SOCKET) return last_error();
  OwnedHandle socket(static_cast<Handle>(opened));
  if (const auto set = stop_blocking(socket.get()); !set) return std::unexpected(set.error());
  return socket;
}

Outcome<void> bind_source(Handle socket, const Address& address) {
  if (address.port() == 0) (void)set_native_option(socket, SOL_SOCKET, choose_port_at_connect, 1);
  return bind(socket, address);
}

Outcome<void> listen(Handle socket, int backlog) {
  // A plain number is lowered to 200. A negative one, as SOMAXCONN_HINT makes, may be up to 65,535.
  constexpr int largest_plain = 200;
  constexpr int largest = 65'535;
  const int wanted = backlog > 0 ? std::min(backlog, largest) : largest;
  return succeeded(::listen(number_of(socket), wanted <= largest_plain ? wanted : -wanted));
}

Outcome<Accepted> accept(Handle listener) {
  NativeAddress remote;
  SOCKET socket = INVALID_SOCKET;
  do {
    socket = ::accept(number_of(listener), remote.get(), &remote.size);
  } while (socket == INVALID_SOCKET && ::WSAGetLastError() == WSAECONNRESET);
  if (socket == INVALID_SOCKET) return last_error();
  // It is non-blocking and overlapped, as its listener is.
  ::SetHandleInformation(as_object(socket), HANDLE_FLAG_INHERIT, 0);
  return Accepted{OwnedHandle(static_cast<Handle>(socket)), remote.to_address()};
}

Outcome<void> connect(Handle socket, const Address& address) {
  // Another call after a failure would start afresh.
  if (const int error = native_option<int>(socket, SOL_SOCKET, SO_ERROR).value_or(0); error != 0) {
    return std::unexpected(to_errc(error));
  }
  NativeAddress native(address);
  if (::connect(number_of(socket), native.get(), native.size) == 0) return {};
  const int error = ::WSAGetLastError();
  if (error == WSAEISCONN) return {};
  return std::unexpected(error == WSAEALREADY ? std::errc::operation_would_block : to_errc(error));
}

Outcome<void> shut_down_sending(Handle socket) {
  return succeeded(::shutdown(number_of(socket), SD_SEND));
}

Outcome<std::size_t> receive(Handle socket, MutableBytes into) {
  return receive_with(socket, {&into, 1}, 0);
}

Outcome<std::size_t> receive(Handle socket, std::span<const MutableBytes> into) {
  return receive_with(socket, into, 0);
}

Outcome<std::size_t> peek(Handle socket) {
  std::array<std::byte, 1> first{};
  const MutableBytes into(first);
  return receive_with(socket, {&into, 1}, MSG_PEEK);
}

Outcome<std::size_t> send(Handle socket, Bytes bytes) {
  return send(socket, std::span<const Bytes>(&bytes, 1));
}

Outcome<std::size_t> send(Handle socket, std::span<const Bytes> slices) {
  // A socket with any room at all takes the whole of a send, so only the limit keeps back-pressure.
  Buffers buffers(slices, largest_send);
  DWORD count = 0;
  if (::WSASend(number_of(socket), buffers.data(), buffers.size(), &count, 0, nullptr, nullptr) ==
      0) {
    return count;
  }
  // This is how Windows says that the peer had closed, and has answered an earlier send by a reset.
  if (::WSAGetLastError() == WSAECONNABORTED) return std::unexpected(std::errc::broken_pipe);
  return last_error();
}

std::size_t unacknowledged_bytes(Handle socket) {
  // Windows counts what is on its way, and not what waits for the peer's window to open. With
  // nothing on its way and the window open, nothing waits. Otherwise, assume the worst.
  const auto state = control<TCP_INFO_v0>(socket, SIO_TCP_INFO, DWORD{0});
  const bool is_delivered = state && state->BytesInFlight == 0 && state->SndWnd >= state->Mss;
  return is_delivered ? 0 : std::numeric_limits<std::size_t>::max();
}

std::size_t unread_bytes(Handle socket) {
  u_long count = 0;
  return ::ioctlsocket(number_of(socket), FIONREAD, &count) == 0 ? count : 0;
}

Outcome<void> set_option(Handle socket, Option option, int value) {
  constexpr int longest_seconds = 32'767;
  constexpr int most_probes = 255;
  const auto set = [&](int level, int name) {
    return set_native_option(socket, level, name, value);
  };
  switch (option) {
    case Option::no_delay:
      return set(IPPROTO_TCP, TCP_NODELAY);
    case Option::keep_alive:
      return set(SOL_SOCKET, SO_KEEPALIVE);
    case Option::keep_alive_idle_seconds:
      return set_tcp_time(socket, keep_alive_idle, value, longest_seconds);
    case Option::keep_alive_interval_seconds:
      return set_tcp_time(socket, keep_alive_interval, value, longest_seconds);
    case Option::keep_alive_probes:
      return set_tcp_time(socket, keep_alive_probes, value, most_probes);
    case Option::delivery_timeout_seconds:
      return set_tcp_time(socket, delivery_timeout, value, longest_seconds);
    case Option::receive_buffer:
      return set(SOL_SOCKET, SO_RCVBUF);
    case Option::send_buffer:
      return set(SOL_SOCKET, SO_SNDBUF);
    case Option::reuse_address:
      // Old connections never keep a listener off their port here, and SO_REUSEADDR would let it
      // take the port of one that is still listening.
      return {};
    case Option::reuse_port:
      // Datagram sockets can share a port, as the members of a multicast group must.
      if (native_option<int>(socket, SOL_SOCKET, SO_TYPE) == SOCK_DGRAM) {
        return set(SOL_SOCKET, SO_REUSEADDR);
      }
      return std::unexpected(std::errc::operation_not_supported);
    case Option::ipv6_only:
      return set(IPPROTO_IPV6, IPV6_V6ONLY);
  }
  return std::unexpected(std::errc::no_protocol_option);
}

}  // namespace netpark::sys
