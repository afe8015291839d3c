#include "gateway/credentials.hpp"

#include <algorithm>
#include <utility>

#include "gateway/ascii.hpp"

namespace netpark::gateway {
namespace {

// A browser cannot add a header to a handshake, but it can offer ["bearer", TOKEN].
constexpr std::string_view bearer_protocol = "bearer";

std::optional<std::string_view> token_in_authorization(const http::Request& request) {
  constexpr std::string_view scheme = "bearer ";
  const std::string_view value = request.header("Authorization").value_or("");
  if (lower_cased(value.substr(0, scheme.size())) != scheme) return std::nullopt;
  return value.substr(std::min(value.find_first_not_of(" \t", scheme.size()), value.size()));
}

std::optional<std::string_view> token_in_subprotocols(const http::Request& request) {
  const auto offered = request.headers().items("Sec-WebSocket-Protocol");
  const auto marker = std::ranges::find(offered, bearer_protocol);
  if (offered.end() - marker < 2) return std::nullopt;
  return marker[1];
}

/// A browser adds its cookie whichever page has made the request, so the page must be known.
bool is_from_allowed_page(const http::Request& request, const Origins& allowed) {
  if (const auto origin = request.header("Origin")) return allowed.names(*origin);

  // It leaves `Origin` out of a GET from the gateway's own origin, such as an `EventSource`'s. It
  // does so too for a foreign page's image or link, which changes nothing and cannot be read; and
  // over HTTPS it tells these apart.
  const std::string_view site = request.header("Sec-Fetch-Site").value_or("none");
  return request.method() == "GET" && (site == "same-origin" || site == "none") &&
         allowed.names_host(request.host());
}

}  // namespace

OrRefusal<std::string> token_of(const http::Request& request, const Origins& allowed) {
  if (const auto token = token_in_authorization(request)) return std::string(*token);
  if (const auto token = token_in_subprotocols(request)) return std::string(*token);
  if (auto token = request.query("token")) return std::move(*token);

  const auto cookie = request.cookie("netpark_token");
  if (!cookie) return refuse(401, "a token is needed: send it as 'Authorization: Bearer TOKEN'");
  if (!is_from_allowed_page(request, allowed)) {
    return refuse(403, "a cookie counts only from a page that --allow-origin names");
  }
  return std::string(*cookie);
}

std::optional<std::string_view> choose_subprotocol(const http::Request& request) {
  if (!token_in_subprotocols(request)) return std::nullopt;
  return bearer_protocol;
}

}  // namespace netpark::gateway
