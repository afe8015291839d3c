#ifdef _WIN32
#include <ws2tcpip.h>
// It needs the types of the one above.
#include <iphlpapi.h>
#else
#include <arpa/inet.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/socket.h>
#endif

#include <array>

#include "base/os.hpp"

namespace netpark::detail::os {
namespace {

template <class Ip>
std::optional<Ip> parse_ip(int family, const std::string& text) {
  Ip ip{};
  return ::inet_pton(family, text.c_str(), ip.data()) == 1 ? std::optional(ip) : std::nullopt;
}

std::string ip_to_string(int family, const void* ip) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return ::inet_ntop(family, ip, text.data(), text.size());
}

}  // namespace

std::optional<Address::Ipv4> parse_ipv4(const std::string& text) {
  return parse_ip<Address::Ipv4>(AF_INET, text);
}

std::optional<Address::Ipv6> parse_ipv6(const std::string& text) {
  return parse_ip<Address::Ipv6>(AF_INET6, text);
}

std::string to_string(const Address::Ipv4& ip) { return ip_to_string(AF_INET, ip.data()); }
std::string to_string(const Address::Ipv6& ip) { return ip_to_string(AF_INET6, ip.data()); }

std::uint32_t interface_index(const std::string& name) { return ::if_nametoindex(name.c_str()); }

}  // namespace netpark::detail::os
