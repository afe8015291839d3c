#pragma once

#include <string_view>
#include <utility>

#include <netpark/http/headers.hpp>

namespace netpark::http {

/// The library's way to the wire form of `Headers`.
struct HeaderLines {
  /// `lines` are valid. Nobody else may write past their end.
  static Headers adopt(Buffer lines) noexcept { return Headers(std::move(lines)); }
  /// For empty headers. `lines` are valid, say nothing of the connection, and last for ever.
  static void borrow(Headers& headers, const std::string_view& lines) noexcept {
    headers.constant_lines_ = &lines;
  }
  static std::string_view of(const Headers& headers) noexcept { return headers.lines(); }

  /// False if it has no `Connection`, `Content-Length`, `Transfer-Encoding`, `Date` or `Upgrade`.
  static bool may_have_connection_fields(const Headers& headers) noexcept {
    return headers.has_connection_fields_;
  }
  /// Removes the first three, which only the library may write. Of `Connection`, the options stay
  /// that name the caller's own fields, or a proxy would pass those on.
  static void remove_connection_fields(Headers& headers);
};

}  // namespace netpark::http
