#pragma once

// permessage-deflate (RFC 7692), always without context takeover. A message then depends on no
// other, so zlib's state belongs to threads, and a connection has none.

#include <cstddef>
#include <cstdint>
#include <expected>
#include <optional>

#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>
#include <netpark/base/error.hpp>

namespace netpark::ws {

inline constexpr std::uint8_t largest_window_bits = 15;
/// The RFC has 8, but zlib cannot write that.
inline constexpr std::uint8_t smallest_window_bits = 9;

/// No value if that would not make it smaller, or looks as if not, or if the window is too small.
std::optional<Buffer> compress(Bytes message, std::uint8_t window_bits);
/// Fails with `invalid_frame`, or with `frame_too_large` as soon as it has made more than `limit`.
std::expected<Buffer, Errc> decompress(Bytes compressed, std::size_t limit);

}  // namespace netpark::ws
