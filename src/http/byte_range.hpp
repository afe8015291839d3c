#pragma once

#include <cstdint>
#include <string_view>

namespace netpark::http {

/// What to send for a `Range` header.
struct ByteRange {
  enum Kind : std::uint8_t { whole, part, unsatisfiable };

  Kind kind = whole;
  std::uint64_t offset = 0;
  std::uint64_t count = 0;

  friend bool operator==(const ByteRange&, const ByteRange&) = default;
};

/// By RFC 9110, section 14. It is the whole where that lets a server ignore the header: for one
/// that is malformed, in another unit or satisfied by several ranges, and for a `size` of 0.
ByteRange select_range(std::string_view header, std::uint64_t size) noexcept;

}  // namespace netpark::http
