#include "http/redirect.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "http/client_error.hpp"
#include "http/syntax.hpp"

namespace netpark::http {
namespace {

/// Any field could be a credential, as `X-Api-Key` is, so another origin gets only these.
bool is_for_any_origin(std::string_view name) noexcept {
  constexpr std::array<std::string_view, 15> harmless = {"Accept",
                                                         "Accept-Encoding",
                                                         "Accept-Language",
                                                         "Cache-Control",
                                                         "Content-Encoding",
                                                         "Content-Language",
                                                         "Content-Range",
                                                         "Content-Type",
                                                         "If-Match",
                                                         "If-Modified-Since",
                                                         "If-None-Match",
                                                         "If-Range",
                                                         "If-Unmodified-Since",
                                                         "Range",
                                                         "User-Agent"};
  return std::ranges::any_of(
      harmless, [name](std::string_view field) { return equals_ignoring_case(field, name); });
}

bool is_about_body(std::string_view name) noexcept {
  constexpr std::string_view prefix = "Content-";
  return equals_ignoring_case(name.substr(0, prefix.size()), prefix) ||
         has_token("Digest, Expect, Last-Modified, Repr-Digest", name);
}

/// As in a browser.
bool becomes_get(std::string_view method, int status) noexcept {
  return status == 303 ? method != "HEAD" : (status == 301 || status == 302) && method == "POST";
}

}  // namespace

bool can_follow(const Outgoing& request, const ReceivedHead& response) noexcept {
  const int status = response.head.status;
  const bool is_redirect = (status >= 301 && status <= 303) || status == 307 || status == 308;
  return is_redirect && response.headers.get("Location") &&
         (request.body.source() == nullptr || becomes_get(request.method, status));
}

std::expected<void, std::error_code> follow(Outgoing& request, const ReceivedHead& response) {
  auto url = request.url.resolve(response.headers.get("Location").value_or(""));
  if (!url) return fault(ClientErrc::invalid_redirect);
  if (request.url.origin.is_secure && !url->origin.is_secure) {
    return fault(ClientErrc::insecure_redirect);
  }

  const bool stays = url->origin == request.url.origin;
  const bool drops_body = becomes_get(request.method, response.head.status);
  Headers kept;
  for (const auto& [name, value] : request.headers) {
    if (drops_body && is_about_body(name)) continue;
    if (stays || is_for_any_origin(name)) kept.add(name, value);
  }
  request.headers = std::move(kept);
  request.url = std::move(*url);
  if (drops_body) {
    request.method = "GET";
    request.body = {};
  }
  return {};
}

}  // namespace netpark::http
