#pragma once

// The URLs that clients take. The parser is strict: it refuses what browsers would repair, since
// two parsers that repair differently disagree on which host is meant.

#include <compare>
#include <cstdint>
#include <expected>
#include <string>
#include <string_view>
#include <system_error>

namespace netpark::http {

/// What shares connections, and may see the same credentials.
struct Origin {
  bool is_secure = false;
  std::string host;  // In lower case. An IPv6 address has its brackets.
  std::uint16_t port = 0;

  /// The host, and the port unless it is the default: what `Host` says.
  [[nodiscard]] std::string authority() const;

  friend std::strong_ordering operator<=>(const Origin&, const Origin&) = default;
};

struct Url {
  enum class Family : std::uint8_t { http, websocket };

  /// Drops a fragment, and escapes what a URL may not hold. Fails with a `ClientErrc`.
  static std::expected<Url, std::error_code> parse(std::string_view text, Family family);

  // These are for the `http` family.

  /// Where `reference`, which may be relative, leads from here (RFC 3986, section 5.2).
  [[nodiscard]] std::expected<Url, std::error_code> resolve(std::string_view reference) const;
  [[nodiscard]] std::string to_string() const;

  Origin origin;
  std::string target;  // The path and the query. It starts with `/`, and is all visible ASCII.
};

}  // namespace netpark::http
