#pragma once

#include <cstdint>
#include <string_view>

namespace netpark::http {

/// One segment of a route's pattern.
struct Segment {
  enum Kind : std::uint8_t { literal, one, rest };

  Kind kind;
  std::string_view name;  // Or the literal's text.
};

constexpr Segment classify(std::string_view text) noexcept {
  if (!text.starts_with('{') || !text.ends_with('}')) return {Segment::literal, text};
  if (text.ends_with("...}")) return {Segment::rest, text.substr(1, text.size() - 5)};
  return {Segment::one, text.substr(1, text.size() - 2)};
}

}  // namespace netpark::http
