#pragma once

// What stacks need from the system. Every span is of whole pages.

#include <cstddef>
#include <span>

namespace netpark::detail::stack_memory {

using Pages = std::span<std::byte>;

std::size_t page_size() noexcept;

/// Address space that costs memory only where it is touched. Throws `std::bad_alloc`.
Pages reserve(std::size_t size);
void release(Pages pages) noexcept;
/// Gives the memory back, and keeps the addresses.
void discard(Pages pages) noexcept;

/// Makes any access fault, within the mapping. False if the kernel cannot.
bool mark_as_guard(Pages pages) noexcept;
/// Makes any access fault, and splits the mapping. False if the process has too many.
bool protect_as_guard(Pages pages) noexcept;

}  // namespace netpark::detail::stack_memory
