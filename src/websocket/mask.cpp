#include "websocket/mask.hpp"

#include <algorithm>

namespace netpark::ws {
namespace {

#ifdef __x86_64__
constexpr std::size_t smallest_for_wide_vectors = 128;

[[gnu::target("avx2")]] bool copy_with_avx2(std::byte* to, Bytes from, Mask mask) noexcept {
  using WideVector [[gnu::vector_size(32)]] = std::uint32_t;
  return copy_with_mask_inline<WideVector>(to, from.data(), from.size(), mask);
}
#endif

}  // namespace

bool copy_with_mask(std::byte* to, Bytes from, Mask mask) noexcept {
#ifdef __x86_64__
  if (from.size() >= smallest_for_wide_vectors && __builtin_cpu_supports("avx2")) {
    return copy_with_avx2(to, from, mask);
  }
#endif
  return copy_with_mask_inline(to, from.data(), from.size(), mask);
}

Mask turned(Mask mask, std::uint64_t count) noexcept {
  std::ranges::rotate(mask, mask.begin() + static_cast<std::ptrdiff_t>(count % mask.size()));
  return mask;
}

}  // namespace netpark::ws
