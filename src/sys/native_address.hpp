#pragma once

#include <bit>

#include <netpark/base/address.hpp>

#include "sys/native.hpp"

namespace netpark::sys {

/// An address in the form that the system's calls take and give.
class NativeAddress {
 public:
  NativeAddress() = default;

  explicit NativeAddress(const Address& address) {
    if (address.family() == Address::Family::ipv4) {
      storage_.v4 = {};
      storage_.v4.sin_family = AF_INET;
      storage_.v4.sin_port = htons(address.port());
      storage_.v4.sin_addr = std::bit_cast<in_addr>(address.ipv4());
      size = sizeof(sockaddr_in);
    } else {
      storage_.v6.sin6_family = AF_INET6;
      storage_.v6.sin6_port = htons(address.port());
      storage_.v6.sin6_addr = std::bit_cast<in6_addr>(address.ipv6());
      storage_.v6.sin6_scope_id = address.zone();
    }
  }

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage_); }

  [[nodiscard]] Address to_address() const {
    if (storage_.v4.sin_family == AF_INET) {
      return {std::bit_cast<Address::Ipv4>(storage_.v4.sin_addr), ntohs(storage_.v4.sin_port)};
    }
    return {std::bit_cast<Address::Ipv6>(storage_.v6.sin6_addr), ntohs(storage_.v6.sin6_port),
            storage_.v6.sin6_scope_id};
  }

  socklen_t size = sizeof(sockaddr_in6);

 private:
  union {
    sockaddr_in6 v6{};
    sockaddr_in v4;
  } storage_;
};

}  // namespace netpark::sys
