#pragma once

// Settings are one loading of a context's options, and never change. A reload makes new ones, and
// a connection keeps those that it started with.

#include <memory>
#include <string>
#include <vector>

#include <netpark/base/error.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/tls/options.hpp>

#include "tls/openssl.hpp"

namespace netpark::tls::detail {

/// What a client's and a server's have in common.
class Settings {
 public:
  Settings(const Settings&) = delete;
  Settings& operator=(const Settings&) = delete;

  [[nodiscard]] Clock::duration handshake_timeout() const noexcept { return handshake_timeout_; }

 protected:
  Settings(const SSL_METHOD* method, Clock::duration handshake_timeout);
  ~Settings() = default;

  [[nodiscard]] SSL_CTX* context() const noexcept { return context_.get(); }
  /// The ALPN list as it is sent: each name after its length.
  [[nodiscard]] const std::vector<unsigned char>& protocols() const noexcept { return protocols_; }

  Result<void> set_protocols(Version oldest, Version newest, const std::vector<std::string>& alpn);
  /// Gives the certificates that it has added.
  Result<std::vector<Owned<X509>>> trust(const Pem& roots);

 private:
  Owned<SSL_CTX> context_;
  std::vector<unsigned char> protocols_;
  Clock::duration handshake_timeout_;
};

}  // namespace netpark::tls::detail
