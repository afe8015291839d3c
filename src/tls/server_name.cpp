#include "tls/server_name.hpp"

#include <utility>

#include <netpark/base/address.hpp>

#include "net/host_name.hpp"

namespace netpark::tls::detail {

std::optional<ServerName> ServerName::parse(std::string_view host) {
  if (std::optional<std::string> name = netpark::detail::parse_host_name(host)) {
    if (name->ends_with('.')) name->pop_back();
    return ServerName{.text = std::move(*name)};
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const bool is_ipv6 = host.contains(':');
  const std::string ip(is_ipv6 ? host.substr(0, host.find('%')) : host);
  const Result<Address> address = Address::parse(is_ipv6 ? '[' + ip + "]:0" : ip + ":0");
  if (!address || ip.empty()) return std::nullopt;
  return ServerName{.text = address->host(), .is_ip_address = true};
}

}  // namespace netpark::tls::detail
