#include "gateway/access.hpp"

#include <chrono>
#include <stdexcept>
#include <utility>

#include "gateway/credentials.hpp"
#include "gateway/jwt.hpp"
#include "gateway/loopback.hpp"
#include "gateway/origins.hpp"
#include "gateway/proxies.hpp"

namespace netpark::gateway {

struct Access::Rules {
  explicit Rules(const AccessSettings& settings)
      : has_keys(!settings.keys.empty()),
        tokens(settings.keys, settings.algorithm),
        origins(settings.allowed_origins),
        proxies(settings.trusted_proxies) {}

  /// Whether that page may send cookies, and read the answer.
  [[nodiscard]] bool trusts_page(std::string_view origin) const {
    return origins.names(origin) || (!has_keys && is_local_origin(origin));
  }

  bool has_keys;
  TokenVerifier tokens;
  Origins origins;
  TrustedProxies proxies;
};

Access::Access(const Settings& settings) : rules_(std::make_unique<Rules>(settings.access)) {
  if (rules_->has_keys) return;
  require_local_address(settings.listen);
  if (settings.admin) require_local_address(*settings.admin);
  if (rules_->origins.has_wildcard()) {
    throw std::invalid_argument(
        "with no key, the origin * would let any web page read and publish: set --key, or name "
        "the origins");
  }
}

Access::~Access() = default;

OrRefusal<Grant> Access::admit(const http::Request& request) const {
  if (!rules_->has_keys) {
    auto local = check_local_request(request, rules_->origins);
    if (!local) return std::unexpected(std::move(local.error()));
    return Grant::unrestricted();
  }
  auto token = token_of(request, rules_->origins);
  if (!token) return std::unexpected(std::move(token.error()));
  return verify(*token);
}

OrRefusal<Grant> Access::verify(std::string_view token) const {
  if (!rules_->has_keys) return Grant::unrestricted();
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  auto claims = rules_->tokens.verify(token, now);
  if (!claims) return std::unexpected(std::move(claims.error()));
  return Grant(*claims);
}

http::Response Access::preflight(const http::Request& request) const {
  const auto origin = request.header("Origin");
  if (origin && !rules_->trusts_page(*origin) && !rules_->origins.has_wildcard()) {
    return response_for({403, "this Origin is not allowed: list it with --allow-origin"});
  }
  http::Response response(204);
  response.headers() = {
      {"Access-Control-Allow-Methods", "GET, POST, DELETE"},
      {"Access-Control-Allow-Headers", "Authorization, Cache-Control, Content-Type, Last-Event-ID"},
      {"Access-Control-Max-Age", "600"}};
  add_cors_headers(request, response);
  return response;
}

void Access::add_cors_headers(const http::Request& request, http::Response& response) const {
  const auto origin = request.header("Origin");
  if (!origin) return;
  http::Headers& headers = response.headers();
  if (!headers.lists("Vary", "Origin")) headers.add("Vary", "Origin");
  if (rules_->trusts_page(*origin)) {
    headers.set("Access-Control-Allow-Origin", *origin);
    headers.set("Access-Control-Allow-Credentials", "true");
  } else if (rules_->origins.has_wildcard()) {
    headers.set("Access-Control-Allow-Origin", "*");
  } else {
    return;
  }
  if (headers.get("Retry-After")) headers.set("Access-Control-Expose-Headers", "Retry-After");
}

std::string Access::client_of(const http::Request& request) const {
  const Address client = rules_->proxies.client_behind(request.conn().remote_address(),
                                                       request.headers().items("X-Forwarded-For"));
  return client.family() == Address::Family::unix_socket ? "unix:" : client.host();
}

}  // namespace netpark::gateway
