#pragma once

// Streams over descriptors that were opened elsewhere, on a POSIX system. Other descriptors,
// perhaps in other processes, may stand for the same open file. And nothing says that a short read
// has drained it: a terminal's stop at each line, and an SCTP socket's at each message.

#include <cstddef>
#include <utility>

#include "net/socket_stream.hpp"
#include "poll/attempt.hpp"
#include "sys/foreign.hpp"

namespace netpark::detail {

class AdoptedSocketStream final : public SocketStream {
 public:
  /// Whether closing it may end its sending and discard its input, for all who share it.
  enum class Lingers : bool { no, yes };

  AdoptedSocketStream(sys::OwnedHandle socket, const Address& remote, Lingers lingers) noexcept
      : SocketStream(std::move(socket), remote), lingers_(lingers) {
    descriptor_.irregular = descriptor_.is_shared = true;
  }

 private:
  void release(Closing how) noexcept override {
    if (lingers_ == Lingers::yes) return SocketStream::release(how);
    poll::take_handle(descriptor_);
  }

  const Lingers lingers_;
};

/// A pipe, a terminal, or any other file. An operation calls before it waits, so a regular file
/// never meets the poller.
class FileStream final : public DescriptorStream {
 public:
  FileStream(sys::OwnedFile file, const Address& name) noexcept
      : DescriptorStream(std::move(file.handle), name),
        is_write_only_(sys::is_write_only(socket())) {
    descriptor_.kind = file.kind;
    descriptor_.irregular = descriptor_.is_shared = true;
  }

 private:
  static constexpr std::size_t most_bytes_at_once = std::size_t{64} << 10;

  bool transfer(Operation& operation) noexcept override {
    if (is_write_only_ && operation.direction() == poll::inbound) {
      return operation.fail(std::errc::bad_file_descriptor);
    }
    // No ring can make this call, so only one that may take long has a reason to wait for a batch.
    operation.descriptor = &descriptor_;
    operation.eager = poll::bytes_at_stake(operation) <= most_bytes_at_once;
    return operation.start_io();
  }

  /// Only closing a pipe gives its reader the end.
  void end_writing() noexcept override {
    if (!is_write_only_) return;
    poll::Driver::detach(descriptor_);
    sys::OwnedHandle closed_after_the_lock;
    const Locked lock(lock_);  // The stream is still open, so others may ask for its handle.
    closed_after_the_lock = std::move(descriptor_.handle);
  }

  void release(Closing /*how*/) noexcept override { poll::take_handle(descriptor_); }

  const bool is_write_only_;
};

}  // namespace netpark::detail
