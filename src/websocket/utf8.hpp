#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <netpark/websocket/message.hpp>

namespace netpark::ws {

/// For text that may go on: how many of its bytes are whole characters. No value if nothing that
/// follows could make it UTF-8.
[[nodiscard]] std::optional<std::size_t> whole_characters(std::string_view text) noexcept;

}  // namespace netpark::ws
