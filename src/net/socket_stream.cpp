#include "net/socket_stream.hpp"

#include "net/linger.hpp"
#include "poll/driver.hpp"

namespace netpark::detail {

bool SocketStream::transfer(Operation& operation) noexcept {
  operation.descriptor = &descriptor_;
  return operation.start_io();
}

bool SocketStream::withdraw(Operation& operation) noexcept {
  return poll::Driver::cancel(descriptor_, operation);
}

void SocketStream::end_writing() noexcept {
  (void)sys::shut_down_sending(socket());  // If it fails, so does the next read.
}

void SocketStream::release(Closing how) noexcept {
  // After this, the handle is ours alone.
  poll::Driver::detach(descriptor_);
  sys::OwnedHandle socket = std::move(descriptor_.handle);
  if (how == Closing::by_reset) {
    (void)sys::reset_on_close(socket.get());
  } else if (has_written() && !has_seen_end()) {
    close_without_loss(std::move(socket));
  }
}

}  // namespace netpark::detail
