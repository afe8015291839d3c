#include <arpa/inet.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <array>
#include <new>

#include "base/os.hpp"

namespace netpark::detail::os {
namespace {

std::byte* map_pages(std::size_t size) {
  void* pages = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(pages);
}

std::size_t misalignment(const void* pages, std::size_t size) {
  return reinterpret_cast<std::uintptr_t>(pages) % size;
}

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

void* map_aligned_pages(std::size_t size) {
  // The kernel places a mapping next to the last one, so after the first they come aligned.
  std::byte* pages = map_pages(size);
  if (misalignment(pages, size) == 0) return pages;
  unmap_pages(pages, size);

  pages = map_pages(2 * size);
  const std::size_t excess_above = misalignment(pages, size);
  std::byte* aligned = pages + size - excess_above;
  unmap_pages(pages, size - excess_above);
  if (excess_above != 0) unmap_pages(aligned + size, excess_above);
  return aligned;
}

void unmap_pages(void* pages, std::size_t size) noexcept {
  // Splitting a mapping fails at the limit on their number. The memory can still go back.
  if (::munmap(pages, size) != 0) ::madvise(pages, size, MADV_DONTNEED);
}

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
