// An IP address means what it does to the C library, and any address is read back as it prints.

#include <arpa/inet.h>

#include <optional>
#include <string>

#include <netpark/base/address.hpp>

#include "base/ip_text.hpp"
#include "fuzz/target.hpp"

namespace netpark::fuzz {
namespace {

template <class Ip>
bool agrees(const std::optional<Ip>& ours, int family, const std::string& text) {
  Ip theirs{};
  const bool is_valid = !text.contains('\0') && ::inet_pton(family, text.c_str(), &theirs) == 1;
  return is_valid ? ours == theirs : !ours;
}

}  // namespace

void check(std::string_view input) {
  const std::string text(input);
  require(agrees(detail::parse_ipv4(input), AF_INET, text));
  require(agrees(detail::parse_ipv6(input), AF_INET6, text));
  const Result<Address> address = Address::parse(input);
  if (address && address->is_ip()) require(Address::parse(address->to_string()) == *address);
}

}  // namespace netpark::fuzz
