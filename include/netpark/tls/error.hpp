#pragma once

#include <concepts>
#include <cstdint>
#include <system_error>
#include <type_traits>

#include <netpark/base/error.hpp>

namespace netpark::tls {

/// The causes of failure that are TLS's own. An `Error`, or its code, compares with them; its
/// message may say more.
enum class Errc : std::uint8_t {
  truncated = 1,  ///< The stream ended without the close alert, so data may have been cut off.

  // Of a handshake, or of the records after it.
  not_tls,                 ///< The peer speaks another protocol.
  plain_http,              ///< The peer sent an HTTP request in the clear.
  handshake_abandoned,     ///< The peer hung up during the handshake.
  no_common_version,       ///< One side's newest version is older than the other allows.
  no_common_cipher,        ///< Or no common group or signature algorithm.
  no_common_protocol,      ///< Both sides have ALPN lists, and they share nothing.
  certificate_expired,     ///< The peer's, or one of its issuers'.
  certificate_premature,   ///< It is not valid yet.
  certificate_wrong_host,  ///< It does not cover the name or address that was asked for.
  certificate_untrusted,   ///< Its chain leads to none of the roots.
  certificate_invalid,     ///< It fails another check.
  certificate_required,    ///< The server demands a certificate, and the client has none.
  certificate_rejected,    ///< The peer refuses our certificate.
  peer_alert,              ///< The peer gave up for another reason.
  protocol_violation,      ///< The peer's bytes are corrupt, or break the rules.
  invalid_server_name,     ///< It is neither a host's name nor an IP address.

  // Of options and files.
  no_certificate,
  no_key,
  invalid_pem,
  pem_as_path,  ///< PEM text was given where a file's name was expected.
  key_encrypted,
  wrong_password,
  key_mismatch,
  certificate_unusable,  ///< Its key is too weak, for one.
  invalid_alpn,
  invalid_versions,
};

std::error_condition make_error_condition(Errc cause) noexcept;
std::error_code make_error_code(Errc cause) noexcept;

// A template, or a `std::error_code` would convert to an `Error` and make its own `==` ambiguous.
bool operator==(const std::same_as<Error> auto& error, Errc cause) noexcept {
  return error.code() == make_error_condition(cause);
}

}  // namespace netpark::tls

template <>
struct std::is_error_condition_enum<netpark::tls::Errc> : std::true_type {};
