#pragma once

// IP addresses as text. The C libraries' functions differ in what they accept, such as leading
// zeros, and take several times as long to print.

#include <cstddef>
#include <optional>
#include <string_view>

#include <netpark/base/address.hpp>

namespace netpark::detail {

/// Four decimal numbers, with no leading zeros, which some programs would take for octal.
std::optional<Address::Ipv4> parse_ipv4(std::string_view text) noexcept;
/// Any form of RFC 4291, with no brackets or zone.
std::optional<Address::Ipv6> parse_ipv6(std::string_view text) noexcept;

inline constexpr std::size_t longest_ip_text = 39;

/// These return the end of what they wrote. IPv6 has the one form of RFC 5952.
char* write_ip(char* to, const Address::Ipv4& ip) noexcept;
char* write_ip(char* to, const Address::Ipv6& ip) noexcept;

}  // namespace netpark::detail
