#pragma once

// The masking of RFC 6455, section 5.3. Applying a mask again removes it.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include <netpark/base/bytes.hpp>
#include <netpark/websocket/detail/piece.hpp>

namespace netpark::ws {

/// True if the result is all ASCII, which spares text a second pass. `to` may be where `from` is.
bool copy_with_mask(std::byte* to, Bytes from, Mask mask) noexcept;
inline bool apply_mask(MutableBytes bytes, Mask mask) noexcept {
  return copy_with_mask(bytes.data(), std::span(bytes.data(), bytes.size()), mask);
}
/// The mask for the bytes that follow `count` others.
Mask turned(Mask mask, std::uint64_t count) noexcept;

/// Masks whole words from `done` on, and adds their bits to `seen`.
template <class Word>
[[gnu::always_inline]] inline void mask_words(std::byte* to, const std::byte* from,
                                              std::size_t& done, std::size_t size, const Word& key,
                                              Word& seen) noexcept {
  for (; size - done >= sizeof(Word); done += sizeof(Word)) {
    Word word;
    std::memcpy(&word, from + done, sizeof(word));
    word ^= key;
    seen |= word;
    std::memcpy(to + done, &word, sizeof(word));
  }
}

/// Every target has registers of this size.
using NarrowVector [[gnu::vector_size(16)]] = std::uint32_t;

/// `copy_with_mask`, for a path that cannot afford a call.
template <class Vector = NarrowVector>
[[gnu::always_inline]] inline bool copy_with_mask_inline(std::byte* to, const void* source,
                                                         std::size_t size, Mask mask) noexcept {
  const auto* from = static_cast<const std::byte*>(source);
  const auto key = std::bit_cast<std::uint32_t>(mask);
  std::size_t done = 0;
  Vector lanes{};
  mask_words(to, from, done, size, Vector{} + key, lanes);
  std::uint32_t seen = 0;
  for (std::size_t lane = 0; lane < sizeof(Vector) / sizeof(key); ++lane) seen |= lanes[lane];
  if (done != size) mask_words(to, from, done, size, key, seen);
  for (; done != size; ++done) {
    to[done] = from[done] ^ std::byte{mask[done % mask.size()]};
    seen |= std::to_integer<std::uint32_t>(to[done]);
  }
  return (seen & 0x8080'8080U) == 0;
}

}  // namespace netpark::ws
