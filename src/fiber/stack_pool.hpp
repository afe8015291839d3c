#pragma once

// Stacks come in powers of two, and are cut from slabs: guard, stack, guard, stack, and so on.
//
// A stack that comes back stays warm, pages and all, since a cold one costs microseconds. Once it
// has gone unused for a while its pages go back to the system, and with a slab's last stack go its
// page tables. Mapping each stack by itself would leave a hole for each that ended, and a process
// may have only 65,530 mappings.

#include <cstddef>
#include <span>

#include "runtime/trim_request.hpp"

namespace netpark::detail {

struct StackSlab;

struct Stack {
  static constexpr std::size_t smallest = std::size_t{16} * 1024;
  static constexpr std::size_t largest = std::size_t{1} << 30;
  /// Code built without -fstack-clash-protection can step over a guard with a larger frame. This is
  /// the most that glibc takes at once.
  static constexpr std::size_t guard_size = std::size_t{64} * 1024;

  std::span<std::byte> memory;
  StackSlab* slab;
};

/// A stack of at least `size` bytes, above a guard. Throws `std::bad_alloc`.
Stack take_stack(std::size_t size);
/// From any thread.
void give_back(Stack stack) noexcept;
/// Gives back the pages of warm stacks. One is unused if nobody has taken it since the last call.
void trim_stacks(Trim how_much) noexcept;

}  // namespace netpark::detail
