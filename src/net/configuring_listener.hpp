#pragma once

#include <utility>

#include "io/socket_options.hpp"
#include "net/socket_listener.hpp"
#include "net/unix_stream.hpp"
#include "sys/unix_socket.hpp"

namespace netpark::detail {

/// A listener that sets each connection's options itself. A Unix socket passes none on, and an
/// inherited one has connections that arrived before we could set any.
class ConfiguringListener final : public SocketListener {
 public:
  /// Over a Unix socket that netpark has bound.
  ConfiguringListener(sys::OwnedHandle socket, const Address& address, const SocketOptions& options,
                      sys::SocketFile file) noexcept
      : SocketListener(std::move(socket), address), options_(options), file_(std::move(file)) {}

  /// Over an inherited socket.
  ConfiguringListener(sys::OwnedHandle socket, const Address& address,
                      const SocketOptions& options) noexcept
      : ConfiguringListener(std::move(socket), address, options, {}) {
    descriptor_.is_shared = true;
  }

 private:
  Stream* new_stream(sys::Accepted& accepted) override {
    (void)set_options(accepted.socket.get(), options_);  // They worked for the listener.
    if (address().is_ip()) return SocketListener::new_stream(accepted);
    return new UnixStream(std::move(accepted.socket), accepted.remote);
  }

  void release(Closing how) noexcept override {
    file_.remove();
    SocketListener::release(how);
  }

  SocketOptions options_;
  sys::SocketFile file_;
};

}  // namespace netpark::detail
