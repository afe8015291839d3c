#pragma once

#include <string_view>
#include <utility>

#include <netpark/http/headers.hpp>

namespace netpark::http {

/// The library's way to the wire form of `Headers`.
struct HeaderLines {
  /// `lines` are valid. Nobody else may write past their end.
  static Headers adopt(Buffer lines) noexcept { return Headers(std::move(lines)); }
  /// `lines` are valid, and say nothing of the connection.
  static Headers ordinary(std::string_view lines) {
    Headers headers;
    headers.lines_ = Buffer::copy_of(lines);
    return headers;
  }
  /// Adds lines that are valid, and that say nothing of the connection.
  static void append(Headers& headers, std::string_view lines);
  static std::string_view of(const Headers& headers) noexcept { return headers.lines_.view(); }

  /// False if it has no `Connection`, `Content-Length`, `Transfer-Encoding` or `Date`.
  static bool may_have_connection_fields(const Headers& headers) noexcept {
    return headers.has_connection_fields_;
  }
  /// Removes the first three, which only the library may write.
  static void remove_connection_fields(Headers& headers);
};

}  // namespace netpark::http
