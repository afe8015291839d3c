#include "sys/names.hpp"

#include <cerrno>
#include <cstring>
#include <memory>

#include "sys/native.hpp"
#include "sys/native_address.hpp"

namespace netpark::sys {
namespace {

struct FreeList {
  void operator()(addrinfo* list) const noexcept { ::freeaddrinfo(list); }
};

/// Systems differ in their codes for "no such name" and "no address of that family", so those are
/// whatever is left.
std::error_code cause_of(int status, std::errc last_error) {
  // glibc blames the name if it could not open a file or a socket.
  if (last_error == std::errc::too_many_files_open ||
      last_error == std::errc::too_many_files_open_in_system) {
    return std::make_error_code(last_error);
  }
  switch (status) {
    case EAI_AGAIN:
      return Errc::lookup_unanswered;
    case EAI_MEMORY:
      return std::make_error_code(std::errc::not_enough_memory);
    case EAI_FAMILY:
      return std::make_error_code(std::errc::address_family_not_supported);
#ifdef EAI_SYSTEM
    case EAI_SYSTEM:
      return last_error != std::errc() ? std::make_error_code(last_error) : Errc::lookup_failed;
#endif
    case EAI_FAIL:
      return Errc::lookup_failed;
    default:
      return Errc::host_not_found;
  }
}

}  // namespace

HostAddresses look_up(const std::string& host, Address::Family family) {
  // Not `AI_ADDRCONFIG`, which hides even /etc/hosts from a machine that has only loopback.
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;  // Or each address comes once for each kind of socket.
  if (family == Address::Family::ipv4) hints.ai_family = AF_INET;
  if (family == Address::Family::ipv6) hints.ai_family = AF_INET6;

  start_sockets();
  addrinfo* first = nullptr;
  errno = 0;
  if (const int status = ::getaddrinfo(host.c_str(), nullptr, &hints, &first); status != 0) {
    return std::unexpected(cause_of(status, static_cast<std::errc>(errno)));
  }
  const std::unique_ptr<addrinfo, FreeList> list(first);

  std::vector<Address> addresses;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    if (entry->ai_family != AF_INET && entry->ai_family != AF_INET6) continue;
    NativeAddress native;
    std::memcpy(native.get(), entry->ai_addr, entry->ai_addrlen);
    addresses.push_back(native.to_address());
  }
  return addresses;
}

}  // namespace netpark::sys
