#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace netpark::detail {

/// `text` with each control character written as `\xNN`, so that it cannot forge a line.
std::string escape_controls(std::string_view text);

/// The decimal number that is the whole of `text`, if it fits.
template <class Integer>
std::optional<Integer> parse_integer(std::string_view text) {
  Integer value{};
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

}  // namespace netpark::detail
