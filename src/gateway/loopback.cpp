#include "gateway/loopback.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include "gateway/ascii.hpp"

namespace netpark::gateway {
namespace {

/// Takes `HOST` or `HOST:PORT`. No other name counts: its owner could point it at 127.0.0.1.
bool is_local_host(std::string_view authority) {
  std::string text = lower_cased(authority);
  if (text.ends_with(']') || !text.contains(':')) text += ":0";
  const auto address = Address::parse(text);
  return address && address->is_loopback();
}

bool is_forwarding_header(const http::Header& header) {
  constexpr auto names = std::to_array<std::string_view>(
      {"forwarded", "via", "x-real-ip", "x-client-ip", "true-client-ip", "cf-connecting-ip"});
  const std::string name = lower_cased(header.name);
  return name.starts_with("x-forwarded-") || std::ranges::find(names, name) != names.end();
}

std::unexpected<Refusal> refuse_as_foreign(std::string_view cause, std::string_view fix) {
  return refuse(403, "with no key, this gateway serves only its own machine, and " +
                         std::string(cause) + ": " + std::string(fix));
}

}  // namespace

void require_local_address(const Address& address) {
  if (address.is_loopback() || address.family() == Address::Family::unix_socket) return;
  throw std::invalid_argument("with no key, anyone who reaches " + address.to_string() +
                              " could read and publish: set --key, or listen on 127.0.0.1");
}

bool is_local_origin(std::string_view origin) {
  const auto authority = authority_of(origin);
  return authority && is_local_host(*authority);
}

OrRefusal<void> check_local_request(const http::Request& request, const Origins& allowed) {
  // As it comes, nginx adds no header and rewrites `Host`. Only its version gives it away.
  if (request.version() < 11) {
    return refuse_as_foreign("HTTP/1.0 is what a proxy speaks", "set --key, or use HTTP/1.1");
  }
  if (std::ranges::any_of(request.headers(), is_forwarding_header)) {
    return refuse_as_foreign("this request has come through a proxy", "set --key");
  }
  if (!is_local_host(request.host())) {
    return refuse_as_foreign("the Host is foreign", "set --key, or call it localhost");
  }
  const auto origin = request.header("Origin");
  if (origin && !is_local_origin(*origin) && !allowed.names(*origin)) {
    return refuse_as_foreign("the Origin is foreign", "set --key, or list it with --allow-origin");
  }
  return {};
}

}  // namespace netpark::gateway
