#include <ws2tcpip.h>
// It needs the types of the one above.
#include <iphlpapi.h>

#include <algorithm>
#include <array>
#include <new>
#include <string_view>
#include <utility>

#include "base/os.hpp"

namespace netpark::detail::os {
namespace {

/// What every reservation is aligned to.
constexpr std::size_t granularity = std::size_t{64} * 1024;

constexpr auto network_causes = std::to_array<std::pair<std::errc, std::string_view>>({
    {std::errc::address_family_not_supported, "address family not supported by protocol"},
    {std::errc::address_in_use, "address already in use"},
    {std::errc::address_not_available, "cannot assign requested address"},
    {std::errc::already_connected, "socket is already connected"},
    {std::errc::connection_aborted, "software caused connection abort"},
    {std::errc::connection_already_in_progress, "operation already in progress"},
    {std::errc::connection_refused, "connection refused"},
    {std::errc::connection_reset, "connection reset by peer"},
    {std::errc::destination_address_required, "destination address required"},
    {std::errc::host_unreachable, "no route to host"},
    {std::errc::message_size, "message too long"},
    {std::errc::network_down, "network is down"},
    {std::errc::network_reset, "network dropped connection on reset"},
    {std::errc::network_unreachable, "network is unreachable"},
    {std::errc::no_buffer_space, "no buffer space available"},
    {std::errc::no_protocol_option, "protocol not available"},
    {std::errc::not_a_socket, "not a socket"},
    {std::errc::not_connected, "socket is not connected"},
    {std::errc::operation_canceled, "operation cancelled"},
    {std::errc::operation_not_supported, "operation not supported"},
    {std::errc::operation_would_block, "operation would block"},
    {std::errc::protocol_not_supported, "protocol not supported"},
    {std::errc::timed_out, "connection timed out"},
    {std::errc::wrong_protocol_type, "protocol wrong type for socket"},
});

}  // namespace

void* map_aligned_pages(std::size_t size) {
  // A reservation cannot be trimmed, so the excess stays with it. It costs only addresses.
  const std::size_t excess = size > granularity ? size - granularity : 0;
  void* reserved = ::VirtualAlloc(nullptr, size + excess, MEM_RESERVE, PAGE_NOACCESS);
  if (reserved == nullptr) throw std::bad_alloc();
  const std::size_t gap = (size - (reinterpret_cast<std::uintptr_t>(reserved) % size)) % size;
  void* pages =
      ::VirtualAlloc(static_cast<std::byte*>(reserved) + gap, size, MEM_COMMIT, PAGE_READWRITE);
  if (pages != nullptr) return pages;
  ::VirtualFree(reserved, 0, MEM_RELEASE);
  throw std::bad_alloc();
}

void unmap_pages(void* pages, std::size_t /*size*/) noexcept {
  MEMORY_BASIC_INFORMATION region{};
  ::VirtualQuery(pages, &region, sizeof(region));
  ::VirtualFree(region.AllocationBase, 0, MEM_RELEASE);
}

std::uint32_t interface_index(const std::string& name) { return ::if_nametoindex(name.c_str()); }

std::string describe(std::error_code cause) {
  const auto* known = std::ranges::find_if(network_causes, [cause](const auto& entry) {
    return cause == std::make_error_code(entry.first);
  });
  return known != network_causes.end() ? std::string(known->second) : cause.message();
}

}  // namespace netpark::detail::os
