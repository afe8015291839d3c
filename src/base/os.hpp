#pragma once

// The little that this layer needs from the system. The rest is in `sys`, which builds on it.

#include <cstddef>
#include <cstdint>
#include <string>
#include <system_error>

namespace netpark::detail::os {

/// Zeroed pages, aligned to their size, which is a power of two. Throws `std::bad_alloc`.
void* map_aligned_pages(std::size_t size);
void unmap_pages(void* pages, std::size_t size) noexcept;

/// The index of a network interface, or 0 if there is none of that name.
std::uint32_t interface_index(const std::string& name);

/// `cause.message()`, also for the causes that the C library has no words for.
std::string describe(std::error_code cause);

}  // namespace netpark::detail::os
