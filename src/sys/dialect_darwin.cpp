#include <fcntl.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "sys/dialect.hpp"
#include "sys/unix_socket.hpp"

namespace netpark::sys {
namespace {

/// No call here opens a descriptor with these flags, so a `fork` on another thread can come first.
Outcome<OwnedHandle> with_flags(int number) {
  auto handle = owned(number);
  if (!handle) return handle;
  if (::fcntl(number, F_SETFD, FD_CLOEXEC) != 0) return last_error();
  if (::fcntl(number, F_SETFL, O_NONBLOCK) != 0) return last_error();
  return handle;
}

}  // namespace

const int keep_alive_idle_option = TCP_KEEPALIVE;
const int delivery_timeout_option = TCP_RXT_CONNDROPTIME;
const int delivery_timeout_units = 1;
const int share_port_option = SO_REUSEPORT;  // There is none that balances the load.

Outcome<OwnedHandle> open_socket(int domain, int type) {
  auto socket = with_flags(::socket(domain, type, 0));
  if (!socket) return socket;
  const auto quiet = suppress_sigpipe(socket->get());
  if (!quiet) return std::unexpected(quiet.error());
  return socket;
}

Outcome<OwnedHandle> accept_socket(Handle listener, sockaddr* remote, socklen_t* size) {
  auto socket = with_flags(::accept(number_of(listener), remote, size));
  if (!socket) return socket;
  // Setting an option fails if the peer has reset already. This one is inherited, but an adopted
  // listener may have had connections before it had the option.
  (void)suppress_sigpipe(socket->get());
  for (const int not_inherited : {keep_alive_idle_option, delivery_timeout_option}) {
    const int value = native_option(listener, IPPROTO_TCP, not_inherited).value_or(0);
    if (value != 0) (void)set_native_option(socket->get(), IPPROTO_TCP, not_inherited, value);
  }
  return socket;
}

Outcome<Pipe> open_pipe() {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) return last_error();
  auto reader = with_flags(ends[0]);
  auto writer = with_flags(ends[1]);
  if (!reader || !writer) return std::unexpected(reader ? writer.error() : reader.error());
  return Pipe{std::move(*reader), std::move(*writer)};
}

Outcome<void> suppress_sigpipe(Handle socket) {
  return set_native_option(socket, SOL_SOCKET, SO_NOSIGPIPE, 1);
}

// The signal goes to the whole process here, so no thread's mask would hold it back.
Outcome<std::size_t> write_without_signal(Handle file, std::span<const iovec> vectors) {
  if (::fcntl(number_of(file), F_SETNOSIGPIPE, 1) != 0) return last_error();
  return write_vectors(file, vectors);
}

Outcome<Credentials> peer_credentials(Handle socket) {
  Credentials peer;
  if (::getpeereid(number_of(socket), &peer.user, &peer.group) != 0) return last_error();
  peer.process = native_option<pid_t>(socket, SOL_LOCAL, LOCAL_PEERPID).value_or(0);
  return peer;
}

std::size_t unacknowledged_bytes(Handle socket) {
  return static_cast<std::size_t>(native_option(socket, SOL_SOCKET, SO_NWRITE).value_or(0));
}

}  // namespace netpark::sys
