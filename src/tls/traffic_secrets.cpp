#include "tls/traffic_secrets.hpp"

#include <string_view>

namespace netpark::tls::detail {

// A line is a label, the client's random number and the secret, the last two in hexadecimal.
void TrafficSecrets::collect(const SSL* ssl, const char* line) noexcept {
  const std::string_view text = line;
  const bool is_clients = text.starts_with("CLIENT_TRAFFIC_SECRET_0 ");
  if (!is_clients && !text.starts_with("SERVER_TRAFFIC_SECRET_0 ")) return;
  auto& secrets = *static_cast<TrafficSecrets*>(SSL_get_app_data(ssl));
  Secret& secret = is_clients ? secrets.client : secrets.server;
  if (OPENSSL_hexstr2buf_ex(secret.bytes.data(), secret.bytes.size(), &secret.size,
                            line + text.rfind(' ') + 1, '\0') != 1) {
    secret = {};
  }
}

}  // namespace netpark::tls::detail
