#include "websocket/utf8.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include <simdjson.h>

namespace netpark::ws {

bool is_utf8(std::string_view bytes) noexcept {
  return bytes.empty() || simdjson::validate_utf8(bytes);
}

std::optional<std::size_t> whole_characters(std::string_view text) noexcept {
  constexpr std::size_t longest = 4;
  for (std::size_t tail = 1; tail < longest && tail <= text.size(); ++tail) {
    const std::size_t start = text.size() - tail;
    const auto lead = static_cast<std::uint8_t>(text[start]);
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 1) continue;
    if (length <= tail || length > longest) break;

    // The last character is unfinished. If anything completes it, the least that may follow does.
    std::array<char, longest> completed = {0, lead == 0xE0 || lead == 0xF0 ? '\xA0' : '\x80',
                                           '\x80', '\x80'};
    std::ranges::copy(text.substr(start), completed.begin());
    const bool is_valid = is_utf8({completed.data(), length}) && is_utf8(text.substr(0, start));
    return is_valid ? std::optional(start) : std::nullopt;
  }
  return is_utf8(text) ? std::optional(text.size()) : std::nullopt;
}

}  // namespace netpark::ws
