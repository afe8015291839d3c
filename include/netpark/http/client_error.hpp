#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <system_error>
#include <type_traits>

#include <netpark/base/error.hpp>

namespace netpark::http {

/// The causes of failure that are the HTTP and WebSocket clients' own. An `Error` compares with
/// them. It names the host, and never the rest of a URL, which may hold a secret.
enum class ClientErrc : std::uint8_t {
  // Of what the caller gave. Nothing was sent.
  invalid_url = 1,
  unsupported_scheme,
  credentials_in_url,  ///< `user:password@`. Give an `Authorization` header instead.
  invalid_method,      ///< It is no token, or CONNECT, or TRACE with a body.
  /// A bad or second `Host`, a `TE` other than `trailers`, no `Content-Type` for the body of an
  /// OPTIONS, or a header that only the library may write.
  invalid_header,
  invalid_protocols,  ///< A subprotocol is no token, or is there twice.

  // Of the server's answer.
  no_response,         ///< The connection ended before the first byte of one.
  malformed_response,  ///< Its head breaks the rules, or could be framed in two ways.
  head_too_large,
  too_many_interim_responses,
  unexpected_upgrade,  ///< 101, which was not asked for.
  too_many_redirects,
  invalid_redirect,   ///< Its `Location` is not a URL that the client takes.
  insecure_redirect,  ///< From https to http.

  // Of the answer to a WebSocket handshake.
  upgrade_refused,       ///< Its status is not 101. `status_of` tells which it is.
  invalid_upgrade,       ///< `Upgrade`, `Connection` or `Sec-WebSocket-Accept` is wrong.
  unexpected_protocol,   ///< It names a subprotocol that was not offered.
  unexpected_extension,  ///< It names an extension, or terms for one, that were not offered.
};

std::error_condition make_error_condition(ClientErrc cause) noexcept;
std::error_code make_error_code(ClientErrc cause) noexcept;

/// The status that an `upgrade_refused` came with. No value for any other error.
[[nodiscard]] std::optional<int> status_of(const Error& error) noexcept;

// A template, or a `std::error_code` would convert to an `Error` and make its own `==` ambiguous.
bool operator==(const std::same_as<Error> auto& error, ClientErrc cause) noexcept {
  return error.code() == make_error_condition(cause);
}

}  // namespace netpark::http

template <>
struct std::is_error_condition_enum<netpark::http::ClientErrc> : std::true_type {};
