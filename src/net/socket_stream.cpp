#include "net/socket_stream.hpp"

#include "net/linger.hpp"

namespace netpark::detail {

void SocketStream::end_writing() noexcept {
  (void)sys::shut_down_sending(socket());  // If it fails, so does the next read.
}

void SocketStream::release(Closing how) noexcept {
  sys::OwnedHandle socket = poll::take_handle(descriptor_);
  if (how == Closing::by_reset) {
    (void)sys::reset_on_close(socket.get());
  } else if (has_written() && !has_seen_end()) {
    close_without_loss(std::move(socket));
  }
}

}  // namespace netpark::detail
