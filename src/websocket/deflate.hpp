#pragma once

// permessage-deflate (RFC 7692), always without context takeover. A message then depends on no
// other, so zlib's state belongs to threads, and a connection has none.

#include <cstddef>
#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>

#include <netpark/base/buffer.hpp>
#include <netpark/base/error.hpp>
#include <netpark/http/headers.hpp>

namespace netpark::ws {

inline constexpr std::uint8_t largest_window_bits = 15;
/// The RFC has 8, but zlib cannot write that.
inline constexpr std::uint8_t smallest_window_bits = 9;

/// No value if that would not make it smaller, or if the window is too small.
std::optional<Buffer> compress(Bytes message, std::uint8_t window_bits);
/// Fails with `invalid_frame`, or with `frame_too_large` as soon as it has made more than `limit`.
std::expected<Buffer, Errc> decompress(Bytes compressed, std::size_t limit);

/// What a client puts in `Sec-WebSocket-Extensions`.
inline constexpr std::string_view deflate_offer =
    "permessage-deflate; server_no_context_takeover; client_no_context_takeover; "
    "client_max_window_bits";

struct DeflateAnswer {
  std::string extension;
  std::uint8_t window_bits;
};

/// For a server: the first of a request's offers that it can take.
std::optional<DeflateAnswer> answer_deflate_offers(const http::Headers& request);
/// For a client that has sent `deflate_offer`: its window, or no value if the answer is not valid.
std::optional<std::uint8_t> read_deflate_answer(std::string_view extension);

}  // namespace netpark::ws
