#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "tls/credentials.hpp"
#include "tls/settings.hpp"
#include "tls/traffic_secrets.hpp"

namespace netpark::tls::detail {

class ServerSettings final : public Settings {
 public:
  using Options = ServerOptions;

  explicit ServerSettings(const Options& options)
      : Settings(TLS_server_method(), options.handshake_timeout) {}
  Result<void> load(const Options& options);

  /// It fills in `secrets` if its records may be taken over. They and these settings outlive it.
  [[nodiscard]] Owned<SSL> start(TrafficSecrets& secrets) const;

 private:
  Result<void> add_identity(const Identity& identity);
  Result<void> ask_for_client_certificates(const Options& options);
  [[nodiscard]] std::span<const std::size_t> identities_for(const char* server_name) const;

  static int choose_certificate(SSL* ssl, void* self) noexcept;
  static int choose_protocol(SSL* ssl, const unsigned char** chosen, unsigned char* chosen_size,
                             const unsigned char* offered, unsigned offered_size,
                             void* self) noexcept;

  std::vector<Credentials> identities_;
  /// Positions in `identities_`, by the names that they cover, such as `*.example.com`.
  std::map<std::string, std::vector<std::size_t>, std::less<>> by_name_;
  std::vector<std::size_t> by_default_;
};

}  // namespace netpark::tls::detail
