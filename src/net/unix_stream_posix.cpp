#include "net/unix_stream.hpp"

#include <utility>

#include "net/linger.hpp"
#include "sys/unix_socket.hpp"

namespace netpark::detail {

UnixStream::UnixStream(sys::OwnedHandle socket, const Address& remote) noexcept
    : SocketStream(std::move(socket), remote) {
  descriptor_.irregular = true;  // A read stops short where descriptors were sent.
}

void UnixStream::release(Closing how) noexcept {
  const sys::OwnedHandle socket = poll::take_handle(descriptor_);
  if (how == Closing::by_reset || !has_written() || has_seen_end()) return;
  // The peer has our output already, but input that we left would turn its `eof` into a reset.
  if (sys::shut_down_receiving(socket.get())) discard_unread_input(socket.get());
}

}  // namespace netpark::detail
