#include "target.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "bindings.hpp"
#include "components.hpp"

namespace netpark::cli {
namespace {

struct Scheme {
  std::string_view name;
  Protocol protocol;
  bool uses_tls = false;
  std::string_view default_port;

  [[nodiscard]] bool speaks_http() const {
    return protocol == Protocol::http || protocol == Protocol::websocket;
  }
};

constexpr auto schemes = std::to_array<Scheme>({
    {.name = "tls", .protocol = Protocol::stream, .uses_tls = true},
    {.name = "udp", .protocol = Protocol::datagram},
    {.name = "http", .protocol = Protocol::http, .default_port = ":80"},
    {.name = "https", .protocol = Protocol::http, .uses_tls = true, .default_port = ":443"},
    {.name = "ws", .protocol = Protocol::websocket, .default_port = ":80"},
    {.name = "wss", .protocol = Protocol::websocket, .uses_tls = true, .default_port = ":443"},
});

[[noreturn]] void refuse(std::string_view url, std::string_view why) {
  throw std::invalid_argument(std::string(url) + ": " + std::string(why));
}

const Scheme& scheme_of(std::string_view url, std::string_view name) {
  for (const Scheme& scheme : schemes) {
    if (scheme.name != name) continue;
    if (scheme.uses_tls && !has_tls) refuse(url, "this netpark was built without OpenSSL");
    if (scheme.speaks_http() && !has_http) refuse(url, "this netpark was built without Boost");
    return scheme;
  }
  refuse(url, "the scheme is none of tls, udp, http, https, ws and wss");
}

}  // namespace

bool is_visible_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
}

bool is_plain_in_a_url(std::string_view text) {
  return std::ranges::all_of(text, [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') ||
           std::string_view("-._~:/").contains(c);
  });
}

Target Target::parse(std::string_view text) {
  constexpr std::string_view separator = "://";
  const std::size_t scheme_size = text.find(separator);
  if (scheme_size == std::string_view::npos) {
    const Address address = parse_address(text);
    return {.address = address, .name = address.to_string()};
  }
  const Scheme& scheme = scheme_of(text, text.substr(0, scheme_size));
  if (!is_visible_ascii(text)) {
    refuse(text, "percent-encode spaces and all that is not printable ASCII");
  }

  std::string_view rest = text.substr(scheme_size + separator.size());
  rest = rest.substr(0, rest.find('#'));
  const std::string authority(rest.substr(0, rest.find_first_of("/?")));
  std::string path(rest.substr(authority.size()));
  if (authority.empty()) refuse(text, "it has no host");
  if (!path.empty() && !scheme.speaks_http()) refuse(text, "this scheme takes no path");
  if (!path.starts_with('/')) path.insert(0, 1, '/');

  const bool has_port = authority.contains(':') && !authority.ends_with(']');
  const Address address =
      parse_address(authority + std::string(has_port ? "" : scheme.default_port));
  return {.protocol = scheme.protocol,
          .uses_tls = scheme.uses_tls,
          .address = address,
          .name = std::string(text),
          .authority = authority,
          .server_name = authority.starts_with("localhost") ? "localhost" : address.host(),
          .path = path};
}

}  // namespace netpark::cli
