#include "tls/failure.hpp"

#include <string>

#include "base/immortal.hpp"

namespace netpark::tls {
namespace {

using detail::code_of;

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

std::error_code code_of_verdict(int verdict) noexcept {
  switch (verdict) {
    case X509_V_ERR_CERT_HAS_EXPIRED:
      return code_of(Errc::certificate_expired);
    case X509_V_ERR_CERT_NOT_YET_VALID:
      return code_of(Errc::certificate_premature);
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
      return code_of(Errc::certificate_wrong_host);
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
      return code_of(Errc::certificate_untrusted);
    default:
      return code_of(Errc::certificate_invalid, verdict);
  }
}

/// The newest of libssl's own reasons, or 0.
int take_reason() noexcept {
  int reason = 0;
  while (const unsigned long error = ERR_get_error()) {
    if (ERR_GET_LIB(error) == ERR_LIB_SSL && ERR_COMMON_ERROR(error) == 0) {
      reason = ERR_GET_REASON(error);
    }
  }
  return reason;
}

}  // namespace

std::error_code detail::code_of(Errc cause, int reason) noexcept {
  return {static_cast<int>(cause) + (reason << detail_shift),
          netpark::detail::immortal<Category>()};
}

std::error_code detail::code_of_alert(int alert) noexcept {
  switch (alert) {
    case SSL_AD_PROTOCOL_VERSION:
      return code_of(Errc::no_common_version);
    case SSL_AD_NO_APPLICATION_PROTOCOL:
      return code_of(Errc::no_common_protocol);
    case SSL_AD_CERTIFICATE_REQUIRED:
      return code_of(Errc::certificate_required);
    case SSL_AD_BAD_CERTIFICATE:
    case SSL_AD_CERTIFICATE_EXPIRED:
    case SSL_AD_CERTIFICATE_REVOKED:
    case SSL_AD_CERTIFICATE_UNKNOWN:
    case SSL_AD_UNKNOWN_CA:
    case SSL_AD_UNSUPPORTED_CERTIFICATE:
      return code_of(Errc::certificate_rejected, SSL_AD_REASON_OFFSET + alert);
    default:
      return code_of(Errc::peer_alert, SSL_AD_REASON_OFFSET + alert);
  }
}

std::error_code make_error_code(Errc cause) noexcept { return code_of(cause); }

std::error_condition make_error_condition(Errc cause) noexcept {
  return {static_cast<int>(cause), netpark::detail::immortal<Category>()};
}

std::error_code detail::take_failure(Errc cause) noexcept { return code_of(cause, take_reason()); }

std::error_code detail::take_failure(const SSL& ssl) noexcept {
  const int reason = take_reason();
  if (reason >= SSL_AD_REASON_OFFSET) return code_of_alert(reason - SSL_AD_REASON_OFFSET);
  switch (reason) {
    case SSL_R_CERTIFICATE_VERIFY_FAILED:
      return code_of_verdict(static_cast<int>(SSL_get_verify_result(&ssl)));
    case SSL_R_HTTP_REQUEST:
    case SSL_R_HTTPS_PROXY_REQUEST:
      return code_of(Errc::plain_http);
    case SSL_R_WRONG_VERSION_NUMBER:
    case SSL_R_PACKET_LENGTH_TOO_LONG:
    case SSL_R_UNKNOWN_PROTOCOL:
      return SSL_get_current_cipher(&ssl) == nullptr ? code_of(Errc::not_tls)
                                                     : code_of(Errc::protocol_violation, reason);
    case SSL_R_UNSUPPORTED_PROTOCOL:
    case SSL_R_VERSION_TOO_LOW:
      return code_of(Errc::no_common_version);
    case SSL_R_NO_SHARED_CIPHER:
    case SSL_R_NO_SHARED_GROUPS:
    case SSL_R_NO_SHARED_SIGNATURE_ALGORITHMS:
    case SSL_R_NO_SUITABLE_KEY_SHARE:
    case SSL_R_NO_SUITABLE_SIGNATURE_ALGORITHM:
      return code_of(Errc::no_common_cipher, reason);
    case SSL_R_NO_APPLICATION_PROTOCOL:
      return code_of(Errc::no_common_protocol);
    case SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE:
      return code_of(Errc::certificate_required);
    default:
      return code_of(Errc::protocol_violation, reason);
  }
}

}  // namespace netpark::tls
