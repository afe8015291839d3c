#include "http/absolute_url.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "http/client_error.hpp"
#include "http/uri_syntax.hpp"

namespace netpark::http {
namespace {

constexpr std::uint16_t default_port(bool is_secure) noexcept { return is_secure ? 443 : 80; }

/// Removes all before the first of `stops`, and returns it.
std::string_view take_until(std::string_view& text, std::string_view stops) noexcept {
  std::string_view taken = text;
  for (const char stop : stops) taken = taken.substr(0, taken.find(stop));
  text.remove_prefix(taken.size());
  return taken;
}

/// Fewer pass than RFC 3986 allows: these are what a resolver can look up.
bool is_name(std::string_view host) noexcept {
  static constexpr auto characters = CharacterSet::alphanumeric_and(".-_");
  return !host.empty() && characters.contains_all(host);
}

std::optional<Origin> parse_authority(std::string_view authority, bool is_secure) {
  const std::size_t host_end =
      authority.starts_with('[') ? authority.find(']') + 1 : authority.find(':');
  const std::string_view host = authority.substr(0, host_end);
  if (!is_name(host) && !is_ipv6_literal(host)) return std::nullopt;

  Origin origin{is_secure, std::string(host), default_port(is_secure)};
  std::ranges::transform(origin.host, origin.host.begin(), to_lower);
  const std::string_view rest = authority.substr(host.size());
  if (rest.empty() || rest == ":") return origin;
  origin.port = netpark::detail::parse_integer<std::uint16_t>(rest.substr(1)).value_or(0);
  if (!rest.starts_with(':') || origin.port == 0) return std::nullopt;
  return origin;
}

std::string to_target(std::string_view text) {
  std::string target = escaped_outside(query_characters, text);
  if (!target.starts_with('/')) target.insert(0, 1, '/');
  return target;
}

std::string without_dot_segments(std::string_view target) {
  std::string kept;
  for (std::string_view path = take_until(target, "?"); !path.empty();) {
    path.remove_prefix(1);
    const std::string_view segment = take_until(path, "/");
    if (segment == ".." && !kept.empty()) kept.erase(kept.rfind('/'));
    if (segment != "." && segment != "..") {
      (kept += '/') += segment;
    } else if (path.empty()) {
      kept += '/';
    }
  }
  return kept += target;
}

/// What has to go before `reference` to make it absolute.
std::string prefix_for(std::string_view reference, const Url& base) {
  std::string_view rest = reference;
  take_until(rest, ":/?#");
  if (rest.starts_with(':')) return "";

  std::string prefix = base.to_string();
  if (reference.empty() || reference.starts_with('#')) return prefix;
  if (reference.starts_with("//")) return prefix.substr(0, prefix.find('/'));
  if (reference.starts_with('/')) return prefix.substr(0, prefix.size() - base.target.size());
  prefix = prefix.substr(0, prefix.find('?'));
  return reference.starts_with('?') ? prefix : prefix.substr(0, prefix.rfind('/') + 1);
}

}  // namespace

std::string Origin::authority() const {
  return port == default_port(is_secure) ? host : host + ':' + std::to_string(port);
}

std::expected<Url, std::error_code> Url::parse(std::string_view text, Family family) {
  if (!visible_characters.contains_all(text)) return fault(ClientErrc::invalid_url);
  const std::string_view scheme = take_until(text, ":/?#");
  if (scheme.empty() || !text.starts_with("://")) return fault(ClientErrc::invalid_url);
  text.remove_prefix(3);
  const bool is_secure = equals_ignoring_case(scheme, family == Family::http ? "https" : "wss");
  if (!is_secure && !equals_ignoring_case(scheme, family == Family::http ? "http" : "ws")) {
    return fault(ClientErrc::unsupported_scheme);
  }

  const std::string_view authority = take_until(text, "/?#");
  if (authority.contains('@')) return fault(ClientErrc::credentials_in_url);
  std::optional<Origin> origin = parse_authority(authority, is_secure);
  if (!origin) return fault(ClientErrc::invalid_url);
  return Url{std::move(*origin), to_target(take_until(text, "#"))};
}

std::expected<Url, std::error_code> Url::resolve(std::string_view reference) const {
  auto url = parse(prefix_for(reference, *this).append(reference), Family::http);
  if (url) url->target = without_dot_segments(url->target);
  return url;
}

std::string Url::to_string() const {
  return (origin.is_secure ? "https://" : "http://") + origin.authority() + target;
}

}  // namespace netpark::http
