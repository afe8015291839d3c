#pragma once

#include "net/socket_stream.hpp"

namespace netpark::detail {

/// A Unix socket that netpark opened, on a POSIX system.
class UnixStream final : public SocketStream {
 public:
  UnixStream(sys::OwnedHandle socket, const Address& remote) noexcept;

 private:
  void release(Closing how) noexcept override;
};

}  // namespace netpark::detail
