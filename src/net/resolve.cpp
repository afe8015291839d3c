#include <netpark/net/resolve.hpp>

#include <optional>
#include <utility>

#include "base/ip_text.hpp"
#include "net/host_name.hpp"
#include "net/lookup_pool.hpp"

namespace netpark {
namespace {

using Family = Address::Family;

constexpr Address::Ipv4 ipv4_loopback = {127, 0, 0, 1};
constexpr Address::Ipv6 ipv6_loopback = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};

/// An IPv6 address may come with its brackets or without.
std::optional<Address> parse_ip(std::string_view host, std::uint16_t port) {
  if (const auto ip = detail::parse_ipv4(host)) return Address(*ip, port);
  if (const auto ip = detail::parse_ipv6(host)) return Address(*ip, port);
  if (!host.contains(':')) return std::nullopt;
  // It has brackets or a zone, if it is one at all.
  const std::string text(host);
  const auto parsed = Address::parse((host.starts_with('[') ? text : '[' + text + ']') + ":0");
  return parsed ? std::optional(parsed->with_port(port)) : std::nullopt;
}

Addresses only(Family family, Addresses addresses) {
  if (family == Family::none) return addresses;
  std::erase_if(addresses, [family](const Address& address) { return address.family() != family; });
  return addresses;
}

Task<Result<Addresses>> find(std::string_view host, std::uint16_t port,
                             const ResolveOptions& options) {
  const Family family = options.family;
  if (family == Family::named || family == Family::unix_socket) {
    co_return std::unexpected(Error(std::errc::address_family_not_supported));
  }
  if (const std::optional<Address> ip = parse_ip(host, port)) co_return only(family, {*ip});
  std::optional<std::string> name = detail::parse_host_name(host);
  if (!name) co_return std::unexpected(Error(Errc::invalid_name));
  if (detail::is_local_name(*name)) {
    co_return only(family, {Address(ipv4_loopback, port), Address(ipv6_loopback, port)});
  }
  NameQuery query{.host = std::move(*name), .port = port, .family = family};
  if (options.resolver) co_return co_await options.resolver(std::move(query));
  co_return co_await detail::LookupPool::system().ask(std::move(query));
}

Task<Result<Addresses>> find_or_explain(std::string host, std::uint16_t port,
                                        ResolveOptions options) {
  Result<Addresses> found = co_await find(host, port, options);
  if (found && !found->empty()) co_return found;
  const std::error_code cause = found ? Errc::host_not_found : found.error().code();
  co_return std::unexpected(Error(cause, "resolve").with_host(host));
}

}  // namespace

Task<Result<Addresses>> resolve(std::string_view host, std::uint16_t port, ResolveOptions options) {
  return find_or_explain(std::string(host), port, std::move(options));
}

}  // namespace netpark
