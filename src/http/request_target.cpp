#include "http/request_target.hpp"

#include <cstdint>

#include "base/text.hpp"
#include "http/uri_syntax.hpp"

namespace netpark::http {
namespace {

bool names_a_tunnel(std::string_view target) noexcept {
  const std::size_t colon = target.rfind(':');
  return colon != std::string_view::npos && is_host_and_port(target) &&
         netpark::detail::parse_integer<std::uint16_t>(target.substr(colon + 1));
}

/// The form that is sent to proxies: `http://host/path`.
std::expected<RequestTarget, int> split_url(std::string_view url, bool is_over_tls) noexcept {
  const std::string_view scheme = take_item(url, ':');
  const bool needs_tls = equals_ignoring_case(scheme, "https");
  if (!(needs_tls || equals_ignoring_case(scheme, "http")) || !url.starts_with("//")) {
    return std::unexpected(400);
  }
  const std::string_view host = url.substr(2, url.find('/', 2) - 2);
  if (!is_host_and_port(host)) return std::unexpected(400);
  if (needs_tls && !is_over_tls) return std::unexpected(421);
  const std::string_view path = url.substr(2 + host.size());
  return RequestTarget{path.empty() ? "/" : path, host};
}

}  // namespace

std::expected<RequestTarget, int> split_target(std::string_view method, std::string_view target,
                                               bool is_over_tls) noexcept {
  if (method == "CONNECT") return std::unexpected(names_a_tunnel(target) ? 501 : 400);
  // A proxy in front may have taken it for the end of the path.
  if (target.contains('#')) return std::unexpected(400);
  const std::string_view path = target.substr(0, target.find('?'));
  if (path.starts_with('/') || (target == "*" && method == "OPTIONS")) return RequestTarget{path};
  return split_url(path, is_over_tls);
}

}  // namespace netpark::http
