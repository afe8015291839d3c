#include <netpark/tls/error.hpp>

#include <string>

#include "base/immortal.hpp"
#include "tls/failure.hpp"

namespace netpark::tls {
namespace {

/// A code's value is an `Errc`, and above it a detail for the message: the verifier's result for
/// `certificate_invalid`, and otherwise one of libssl's reasons.
constexpr int detail_shift = 8;

Errc cause_in(int value) noexcept { return static_cast<Errc>(value % (1 << detail_shift)); }

const char* describe(Errc cause) noexcept {
  switch (cause) {
    case Errc::truncated:
      return "the stream ended without TLS's close alert";
    case Errc::not_tls:
      return "the peer does not speak TLS";
    case Errc::plain_http:
      return "the client sent plain HTTP to a TLS port";
    case Errc::handshake_abandoned:
      return "the peer hung up before the handshake was complete";
    case Errc::no_common_version:
      return "the two sides have no TLS version in common";
    case Errc::no_common_cipher:
      return "the two sides have no cipher in common";
    case Errc::no_common_protocol:
      return "the two sides have no application protocol (ALPN) in common";
    case Errc::certificate_expired:
      return "the peer's certificate, or an issuer's, has expired";
    case Errc::certificate_premature:
      return "the peer's certificate, or an issuer's, is not valid yet";
    case Errc::certificate_wrong_host:
      return "the peer's certificate does not have this host among its alternative names";
    case Errc::certificate_untrusted:
      return "the peer's certificate is not signed by a trusted authority";
    case Errc::certificate_invalid:
      return "the peer's certificate is invalid";
    case Errc::certificate_required:
      return "the server requires a client certificate";
    case Errc::certificate_rejected:
      return "the peer rejected our certificate";
    case Errc::peer_alert:
      return "the peer ended the connection with an alert";
    case Errc::protocol_violation:
      return "the peer broke the TLS protocol";
    case Errc::invalid_server_name:
      return "invalid server name (expected a host's name or an IP address, with no port)";
    case Errc::no_certificate:
      return "no certificate (expected a PEM block that starts with BEGIN CERTIFICATE)";
    case Errc::no_key:
      return "no private key (expected a PEM block that starts with BEGIN PRIVATE KEY)";
    case Errc::invalid_pem:
      return "a PEM block is damaged or cut short";
    case Errc::pem_as_path:
      return "PEM text was given as a file's name (use Pem::text)";
    case Errc::key_encrypted:
      return "the key is encrypted, and no password was given";
    case Errc::wrong_password:
      return "the password does not decrypt the key";
    case Errc::key_mismatch:
      return "the key does not match the certificate";
    case Errc::certificate_unusable:
      return "the certificate cannot be used";
    case Errc::invalid_alpn:
      return "invalid ALPN list (expected names of 1 to 255 bytes, and 4096 in all)";
    case Errc::invalid_versions:
      return "min_version is newer than max_version";
  }
  return "unknown error";
}

class Category final : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "netpark.tls"; }

  [[nodiscard]] std::string message(int value) const override {
    std::string text = describe(cause_in(value));
    const int detail = value >> detail_shift;
    if (detail == 0) return text;
    const char* reason = cause_in(value) == Errc::certificate_invalid
                             ? X509_verify_cert_error_string(detail)
                             : ERR_reason_error_string(ERR_PACK(ERR_LIB_SSL, 0, detail));
    return reason != nullptr ? text + " (" + reason + ')' : text;
  }

  [[nodiscard]] std::error_condition default_error_condition(int value) const noexcept override {
    return cause_in(value);
  }
};

}  // namespace

std::error_code detail::code_of(Errc cause, int reason) noexcept {
  return {static_cast<int>(cause) + (reason << detail_shift),
          netpark::detail::immortal<Category>()};
}

std::error_code make_error_code(Errc cause) noexcept { return detail::code_of(cause); }

std::error_condition make_error_condition(Errc cause) noexcept {
  return {static_cast<int>(cause), netpark::detail::immortal<Category>()};
}

}  // namespace netpark::tls
