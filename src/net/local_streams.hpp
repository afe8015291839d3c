#pragma once

// The transports that POSIX systems have beside TCP.

#include <utility>

#include "io/stream.hpp"
#include "poll/descriptor.hpp"

namespace netpark::detail {

/// A stream over a descriptor whose short reads do not prove it drained: a Unix socket's stop where
/// descriptors were sent, and a terminal's at each line.
class LocalStream : public Stream {
 public:
  /// Whether other descriptors, perhaps in other processes, may stand for the same open file.
  enum class Sharing : bool { exclusive, shared };

 protected:
  LocalStream(sys::OwnedHandle handle, const Address& remote, Sharing sharing) noexcept;

  bool transfer(Operation& operation) noexcept override;
  /// Ends the watch, and leaves the stream with no descriptor. No operation is under way.
  sys::OwnedHandle take_handle() noexcept;
  [[nodiscard]] sys::Handle socket() const noexcept final { return descriptor_.handle.get(); }
  [[nodiscard]] bool is_shared() const noexcept { return descriptor_.is_shared; }

 private:
  bool withdraw(Operation& operation) noexcept final;

  poll::Descriptor descriptor_;
};

class UnixStream final : public LocalStream {
 public:
  UnixStream(sys::OwnedHandle socket, const Address& remote, Sharing sharing) noexcept
      : LocalStream(std::move(socket), remote, sharing) {}

  [[nodiscard]] bool is_plain_socket() const noexcept override { return true; }

 private:
  void end_writing() noexcept override;
  void release(Closing how) noexcept override;
};

/// A pipe, a terminal, or any other file.
class FileStream final : public LocalStream {
 public:
  FileStream(sys::OwnedHandle file, const Address& name) noexcept;

 private:
  bool transfer(Operation& operation) noexcept override;
  void end_writing() noexcept override;
  void release(Closing how) noexcept override;

  const bool is_write_only_;
};

}  // namespace netpark::detail
