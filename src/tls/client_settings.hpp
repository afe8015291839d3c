#pragma once

#include <optional>
#include <string>

#include "tls/credentials.hpp"
#include "tls/server_name.hpp"
#include "tls/session_cache.hpp"
#include "tls/settings.hpp"

namespace netpark::tls::detail {

class ClientSettings final : public Settings {
 public:
  using Options = ClientOptions;

  explicit ClientSettings(const Options& options)
      : Settings(TLS_client_method(), options.handshake_timeout),
        sessions_(options.session_cache_size) {}
  Result<void> load(const Options& options);

  /// Its sessions are kept under `session_key`. That and these settings must outlive it.
  [[nodiscard]] Owned<SSL> start(const ServerName& name, std::string& session_key) const;
  void forget_session(const std::string& session_key) const noexcept {
    sessions_.forget(session_key);
  }

 private:
  static int keep_session(SSL* ssl, SSL_SESSION* session) noexcept;

  std::optional<Credentials> identity_;
  mutable SessionCache sessions_;
};

}  // namespace netpark::tls::detail
