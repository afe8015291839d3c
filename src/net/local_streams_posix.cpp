#include <array>

#include "net/local_streams.hpp"
#include "poll/driver.hpp"
#include "sys/foreign.hpp"
#include "sys/unix_socket.hpp"

namespace netpark::detail {

LocalStream::LocalStream(sys::OwnedHandle handle, const Address& remote, Sharing sharing) noexcept
    : Stream(remote), descriptor_(std::move(handle)) {
  // An operation then calls before it waits, so a regular file never meets the poller.
  descriptor_.irregular = true;
  descriptor_.is_shared = sharing == Sharing::shared;
}

bool LocalStream::transfer(Operation& operation) noexcept {
  operation.descriptor = &descriptor_;
  return operation.start_io();
}

bool LocalStream::withdraw(Operation& operation) noexcept {
  return poll::Driver::cancel(descriptor_, operation);
}

sys::OwnedHandle LocalStream::take_handle() noexcept {
  poll::Driver::detach(descriptor_);
  const Locked lock(lock_);
  return std::move(descriptor_.handle);
}

void UnixStream::end_writing() noexcept { (void)sys::shut_down_sending(socket()); }

void UnixStream::release(Closing how) noexcept {
  const sys::OwnedHandle handle = take_handle();
  if (how == Closing::by_reset || is_shared() || !has_written() || has_seen_end()) return;
  // The peer has our output already, but input that we left would turn its `eof` into a reset.
  if (!sys::shut_down_receiving(handle.get())) return;
  std::array<std::byte, std::size_t{16} * 1024> scrap;
  while (sys::receive(handle.get(), scrap).value_or(0) != 0) {
  }
}

FileStream::FileStream(sys::OwnedHandle file, const Address& name) noexcept
    : LocalStream(std::move(file), name, Sharing::shared),
      is_write_only_(sys::is_write_only(socket())) {}

bool FileStream::transfer(Operation& operation) noexcept {
  if (is_write_only_ && operation.direction() == poll::inbound) {
    return operation.fail(std::errc::bad_file_descriptor);
  }
  operation.on_file = true;
  return LocalStream::transfer(operation);
}

// Only closing a pipe gives its reader the end.
void FileStream::end_writing() noexcept {
  if (is_write_only_) take_handle();
}

void FileStream::release(Closing /*how*/) noexcept { take_handle(); }

}  // namespace netpark::detail
