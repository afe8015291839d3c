#pragma once

#include <cstddef>
#include <cstring>

namespace netpark::detail {

/// `memcpy`, which returns the end. Up to 64 bytes take two overlapping moves and no call: a call
/// would cost more than the copy, and make its caller save registers.
[[gnu::always_inline]] inline std::byte* copy_bytes(std::byte* to, const void* source,
                                                    std::size_t count) noexcept {
  const auto* from = static_cast<const std::byte*>(source);
  const auto both_ends = [=](std::size_t width) __attribute__((always_inline)) {
    std::memcpy(to, from, width);
    std::memcpy(to + count - width, from + count - width, width);
  };
  if (count >= 32) {
    count <= 64 ? both_ends(32) : void(std::memcpy(to, from, count));
  } else if (count >= 8) {
    count >= 16 ? both_ends(16) : both_ends(8);
  } else if (count >= 2) {
    count >= 4 ? both_ends(4) : both_ends(2);
  } else if (count == 1) {
    *to = *from;
  }
  return to + count;
}

}  // namespace netpark::detail
