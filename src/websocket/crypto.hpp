#pragma once

#include <string>
#include <string_view>

#include <netpark/websocket/detail/piece.hpp>

namespace netpark::ws {

/// These are unpredictable. They throw `std::runtime_error` if the system has no randomness.
Mask random_mask();
std::string random_key();

/// Whether it is 16 bytes in base64, as a `Sec-WebSocket-Key` must be.
[[nodiscard]] bool is_key(std::string_view text) noexcept;
/// The `Sec-WebSocket-Accept` that answers it.
std::string accept_for(std::string_view key);

}  // namespace netpark::ws
