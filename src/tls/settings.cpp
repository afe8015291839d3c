#include "tls/settings.hpp"

#include <algorithm>

#include <netpark/tls/error.hpp>

#include "tls/pem.hpp"

namespace netpark::tls::detail {
namespace {

// Only authenticated ciphers with forward secrecy, the cheapest first.
constexpr const char* ciphers_1_3 =
    "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256";
constexpr const char* ciphers_1_2 = "ECDHE+AESGCM+AES128:ECDHE+AESGCM:ECDHE+CHACHA20";

constexpr std::size_t longest_protocol_name = 255;
constexpr std::size_t longest_protocol_list = 4096;

int number_of(Version version) noexcept {
  return version == Version::tls_1_2 ? TLS1_2_VERSION : TLS1_3_VERSION;
}

std::unexpected<Error> refuse(Errc cause) {
  return std::unexpected(Error(make_error_code(cause), "configure TLS"));
}

}  // namespace

Settings::Settings(const SSL_METHOD* method, Clock::duration handshake_timeout)
    : context_(own(SSL_CTX_new(method))), handshake_timeout_(handshake_timeout) {
  SSL_CTX_set_options(context(), SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_COMPRESSION);
  // A write that has to wait for input gathers its bytes anew.
  SSL_CTX_set_mode(context(), SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  // Otherwise each handshake would search the roots for issuers to add to our chain.
  SSL_CTX_set_mode(context(), SSL_MODE_NO_AUTO_CHAIN);
  SSL_CTX_set_security_level(context(), std::max(SSL_CTX_get_security_level(context()), 2));
  require(SSL_CTX_set_ciphersuites(context(), ciphers_1_3) == 1);
  require(SSL_CTX_set_cipher_list(context(), ciphers_1_2) == 1);
}

Result<void> Settings::set_protocols(Version oldest, Version newest,
                                     const std::vector<std::string>& alpn) {
  if (oldest > newest) return refuse(Errc::invalid_versions);
  SSL_CTX_set_min_proto_version(context(), number_of(oldest));
  SSL_CTX_set_max_proto_version(context(), number_of(newest));
  for (const std::string& name : alpn) {
    if (name.empty() || name.size() > longest_protocol_name) return refuse(Errc::invalid_alpn);
    protocols_.push_back(static_cast<unsigned char>(name.size()));
    protocols_.insert(protocols_.end(), name.begin(), name.end());
  }
  if (protocols_.size() > longest_protocol_list) return refuse(Errc::invalid_alpn);
  return {};
}

Result<std::vector<Owned<X509>>> Settings::trust(const Pem& roots) {
  auto certificates = load_certificates(roots, "load roots");
  if (!certificates) return certificates;
  X509_STORE* store = SSL_CTX_get_cert_store(context());
  // A chain may end at any of them, and not only at one that signs itself.
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
  for (const Owned<X509>& root : *certificates)
    require(X509_STORE_add_cert(store, root.get()) == 1);
  return certificates;
}

}  // namespace netpark::tls::detail
