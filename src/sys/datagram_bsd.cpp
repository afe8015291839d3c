#include "sys/datagram_dialect.hpp"

namespace netpark::sys {

// FreeBSD's `recvmmsg` and `sendmmsg` are loops in its C library, and macOS has none.
const std::size_t messages_per_call = 1;

Outcome<Arrived> receive_messages(Handle socket, std::span<Message> messages) {
  const auto size = counted(::recvmsg(number_of(socket), &messages.front().header, 0));
  if (!size) return std::unexpected(size.error());
  messages.front().size = static_cast<unsigned>(*size);
  return Arrived{.count = 1};
}

Outcome<std::size_t> send_messages(Handle socket, std::span<Message> messages) {
  if (::sendmsg(number_of(socket), &messages.front().header, MSG_NOSIGNAL) < 0) return last_error();
  return 1;
}

void hear_only_own_groups(UdpHandle /*socket*/) {}  // They always do.

}  // namespace netpark::sys
