#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>
#include <string_view>

#include <netpark/base/address.hpp>

#include "sys/native.hpp"

namespace netpark::sys {

/// An address in the form that the system's calls take and give.
class NativeAddress {
 public:
  /// Of a Unix socket. It leaves room for the final zero.
  static constexpr std::size_t longest_path = sizeof(sockaddr_un::sun_path) - 1;

  NativeAddress() = default;

  explicit NativeAddress(const Address& address) : NativeAddress(address, address.family()) {}

  /// For a socket of that family: IPv6 has a form for IPv4's addresses.
  NativeAddress(const Address& address, Address::Family socket_family) {
    if (address.family() == Address::Family::unix_socket) {
      set_path(address.host());
    } else if (address.family() != Address::Family::ipv4) {
      set_ipv6(address.ipv6(), address);
    } else if (socket_family == Address::Family::ipv6) {
      const auto [a, b, c, d] = address.ipv4();
      set_ipv6({0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, a, b, c, d}, address);
    } else {
      storage_.v4 = {};
      storage_.v4.sin_family = AF_INET;
      storage_.v4.sin_port = htons(address.port());
      storage_.v4.sin_addr = std::bit_cast<in_addr>(address.ipv4());
      size = sizeof(sockaddr_in);
    }
  }

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage_); }

  /// Empty for a family that `Address` does not have.
  [[nodiscard]] Address to_address() const {
    switch (storage_.v4.sin_family) {
      case AF_INET:
        return {std::bit_cast<Address::Ipv4>(storage_.v4.sin_addr), ntohs(storage_.v4.sin_port)};
      case AF_INET6:
        return {std::bit_cast<Address::Ipv6>(storage_.v6.sin6_addr), ntohs(storage_.v6.sin6_port),
                storage_.v6.sin6_scope_id};
      case AF_UNIX:
        return Address::unix_socket(path());
      default:
        return {};
    }
  }

  socklen_t size = sizeof(sockaddr_un);

 private:
  static constexpr std::size_t path_offset = offsetof(sockaddr_un, sun_path);

  void set_ipv6(const Address::Ipv6& ip, const Address& address) {
    storage_.v6.sin6_family = AF_INET6;
    storage_.v6.sin6_port = htons(address.port());
    storage_.v6.sin6_addr = std::bit_cast<in6_addr>(ip);
    storage_.v6.sin6_scope_id = address.zone();
    size = sizeof(sockaddr_in6);
  }

  // An abstract name starts with a zero where we write `@`, and does not end with one.

  void set_path(std::string_view text) {
    storage_.local = {};
    storage_.local.sun_family = AF_UNIX;
    const std::size_t length = text.copy(storage_.local.sun_path, longest_path);
    const bool is_abstract = text.starts_with('@');
    if (is_abstract) storage_.local.sun_path[0] = '\0';
    size = static_cast<socklen_t>(path_offset + length + (is_abstract ? 0 : 1));
  }

  [[nodiscard]] std::string path() const {
    const std::size_t end =
        std::clamp(static_cast<std::size_t>(size), path_offset, sizeof(sockaddr_un));
    const std::string_view bytes(storage_.local.sun_path, end - path_offset);
    const bool is_abstract =
        bytes.starts_with('\0') && bytes.find_first_not_of('\0') < bytes.size();
    if (is_abstract) return '@' + std::string(bytes.substr(1));
    return std::string(bytes.substr(0, bytes.find('\0')));
  }

  union {
    sockaddr_in6 v6{};
    sockaddr_in v4;
    sockaddr_un local;
  } storage_;
};

}  // namespace netpark::sys
