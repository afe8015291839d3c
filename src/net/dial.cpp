#include <netpark/net/dial.hpp>

#include <utility>

#include "net/connect.hpp"

namespace netpark {
namespace {

using detail::connect;

constexpr Address::Ipv4 ipv4_loopback = {127, 0, 0, 1};
constexpr Address::Ipv6 ipv6_loopback = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};

/// If neither works, the error is that of the first one that could be tried.
Task<Result<Conn>> connect_to_this_host(std::uint16_t port, DialOptions options) {
  Result<Conn> first = co_await connect(Address(ipv4_loopback, port), options);
  if (first || first.error() == Errc::cancelled || first.error() == Errc::timeout) co_return first;
  Result<Conn> second = co_await connect(Address(ipv6_loopback, port), options);
  const bool tells_more = second || second.error() == Errc::cancelled ||
                          second.error() == Errc::timeout ||
                          first.error() == std::errc::address_family_not_supported;
  co_return tells_more ? std::move(second) : std::move(first);
}

Task<Result<Conn>> fail(Error error) { co_return std::unexpected(std::move(error)); }

}  // namespace

Task<Result<Conn>> dial(std::string_view address, const DialOptions& options) {
  const Result<Address> parsed = Address::parse(address);
  if (!parsed) return fail(Error(parsed.error().code(), "dial", parsed.error().address()));
  if (address.starts_with("localhost:")) return connect_to_this_host(parsed->port(), options);
  return dial(*parsed, options);
}

Task<Result<Conn>> dial(const Address& address, const DialOptions& options) {
  if (address.is_unspecified()) return connect_to_this_host(address.port(), options);
  return connect(address, options);
}

}  // namespace netpark
