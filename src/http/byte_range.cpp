#include "http/byte_range.hpp"

#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "http/syntax.hpp"

namespace netpark::http {
namespace {

/// One that is too large to hold is still valid, and past the end of any file.
std::optional<std::uint64_t> parse_position(std::string_view text) noexcept {
  if (text.empty() || !digit_characters.contains_all(text)) return std::nullopt;
  return netpark::detail::parse_integer<std::uint64_t>(text).value_or(UINT64_MAX);
}

ByteRange between(std::uint64_t first, std::uint64_t last, std::uint64_t size) noexcept {
  if (first >= size) return {ByteRange::unsatisfiable};
  return {ByteRange::part, first, std::min(last, size - 1) - first + 1};
}

/// `first-last`, `first-` or `-count`. No value for anything else.
std::optional<ByteRange> parse_range(std::string_view text, std::uint64_t size) noexcept {
  if (!text.contains('-')) return std::nullopt;
  const std::string_view before = take_item(text, '-');
  const std::optional<std::uint64_t> first = parse_position(before);
  const std::optional<std::uint64_t> second = parse_position(text);
  if (before.empty() && second) return between(size - std::min(*second, size), size, size);
  if (first && text.empty()) return between(*first, size, size);
  if (first && second && *first <= *second) return between(*first, *second, size);
  return std::nullopt;
}

}  // namespace

ByteRange select_range(std::string_view header, std::uint64_t size) noexcept {
  const ByteRange whole{ByteRange::whole, 0, size};
  if (size == 0 || !equals_ignoring_case(take_item(header, '='), "bytes")) return whole;
  ByteRange chosen = whole;
  for (ListReader list(header); const auto item = list.next();) {
    const std::optional<ByteRange> range = parse_range(*item, size);
    if (!range) return whole;
    if (chosen.kind != ByteRange::part) {
      chosen = *range;
    } else if (range->kind == ByteRange::part) {
      return whole;
    }
  }
  return chosen;
}

}  // namespace netpark::http
