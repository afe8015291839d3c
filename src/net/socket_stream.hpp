#pragma once

#include <utility>

#include "net/descriptor_stream.hpp"

namespace netpark::detail {

/// A stream over a socket. As it stands, it closes as a TCP connection must.
class SocketStream : public DescriptorStream {
 public:
  SocketStream(sys::OwnedHandle socket, const Address& remote) noexcept
      : DescriptorStream(std::move(socket), remote) {}

  [[nodiscard]] bool is_plain_socket() const noexcept final { return true; }

 protected:
  void release(Closing how) noexcept override;

 private:
  void end_writing() noexcept final;
};

static_assert(sizeof(SocketStream) <= 144, "there is one for each connection");

}  // namespace netpark::detail
