#include "tls/failure.hpp"

namespace netpark::tls::detail {
namespace {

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

std::error_code code_of_alert(int alert) noexcept {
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

std::error_code take_failure(Errc cause) noexcept { return code_of(cause, take_reason()); }

std::error_code take_failure(const SSL& ssl) noexcept {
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

}  // namespace netpark::tls::detail
