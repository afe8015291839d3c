#pragma once

#include <utility>

#include <netpark/base/address.hpp>

#include "io/stream.hpp"
#include "poll/descriptor.hpp"
#include "sys/socket.hpp"

namespace netpark::detail {

/// A stream whose transport is a socket.
class SocketStream final : public Stream {
 public:
  SocketStream(sys::OwnedHandle socket, const Address& remote) noexcept
      : Stream(remote), descriptor_(std::move(socket)) {}

  [[nodiscard]] bool is_plain_socket() const noexcept override { return true; }

 private:
  bool transfer(Operation& operation) noexcept override;
  bool withdraw(Operation& operation) noexcept override;
  void end_writing() noexcept override;
  void release(Closing how) noexcept override;
  [[nodiscard]] sys::Handle socket() const noexcept override { return descriptor_.handle.get(); }

  poll::Descriptor descriptor_;
};

static_assert(sizeof(SocketStream) <= 144, "there is one for each connection");

}  // namespace netpark::detail
