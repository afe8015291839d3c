#pragma once

// How permessage-deflate is agreed: RFC 7692, sections 5 and 7.1.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "websocket/fields.hpp"

namespace netpark::ws {

/// What a client puts in `Sec-WebSocket-Extensions`.
inline constexpr std::string_view deflate_offer =
    "permessage-deflate; server_no_context_takeover; client_no_context_takeover; "
    "client_max_window_bits";

struct DeflateAnswer {
  std::string extension;
  std::uint8_t window_bits;
};

/// For a server: the first of a request's offers that it can take.
std::optional<DeflateAnswer> answer_deflate_offers(std::span<const Extension> offers);
/// For a client that has sent `deflate_offer`: its window, or no value if the answer is not valid.
std::optional<std::uint8_t> read_deflate_answer(std::span<const Extension> answer);

}  // namespace netpark::ws
