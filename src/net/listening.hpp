#pragma once

// What `listen` and `listen_udp` have in common.

#include <string_view>
#include <system_error>

#include <netpark/base/address.hpp>
#include <netpark/base/error.hpp>

namespace netpark::detail {

inline Result<Address> parse_listening_address(std::string_view text) {
  Result<Address> address = Address::parse(text);
  if (address) return address;
  return std::unexpected(Error(address.error().code(), "listen", address.error().address()));
}

/// `open(address)`, which gives a `sys::Outcome`. On a machine without IPv6, every interface is
/// `0.0.0.0`.
template <class Open>
auto open_or_fall_back(const Address& address, bool ipv6_only, Open open) {
  auto opened = open(address);
  const bool lacks_ipv6 = !opened && opened.error() == std::errc::address_family_not_supported;
  if (!lacks_ipv6 || !address.is_unspecified() || ipv6_only) return opened;
  return open(Address(Address::Ipv4{}, address.port()));
}

}  // namespace netpark::detail
