#include "tls/client_settings.hpp"

#include <utility>

#include "tls/certificate.hpp"
#include "tls/system_roots.hpp"

namespace netpark::tls::detail {

Result<void> ClientSettings::load(const Options& options) {
  if (auto set = set_protocols(options.min_version, options.max_version, options.alpn); !set) {
    return set;
  }
  require(SSL_CTX_set_alpn_protos(context(), protocols().data(),
                                  static_cast<unsigned>(protocols().size())) == 0);

  if (!options.identity.certificate.empty() || !options.identity.key.empty()) {
    Result<Credentials> loaded = Credentials::load(options.identity, *context());
    if (!loaded) return std::unexpected(loaded.error());
    identity_ = std::move(*loaded);
  }

  if (!options.roots.empty()) {
    if (const auto roots = trust(options.roots); !roots) return std::unexpected(roots.error());
  } else if (!options.insecure_skip_verify) {
    SSL_CTX_set_cert_store(context(), system_roots().release());
  }
  SSL_CTX_set_verify(context(), options.insecure_skip_verify ? SSL_VERIFY_NONE : SSL_VERIFY_PEER,
                     nullptr);

  if (options.session_cache_size != 0) {
    require(SSL_CTX_set_app_data(context(), this) == 1);
    SSL_CTX_set_session_cache_mode(context(), SSL_SESS_CACHE_CLIENT | SSL_SESS_CACHE_NO_INTERNAL);
    SSL_CTX_sess_set_new_cb(context(), keep_session);
  }
  return {};
}

Owned<SSL> ClientSettings::start(const ServerName& name, std::string& session_key) const {
  Owned<SSL> ssl = own(SSL_new(context()));
  SSL_set_connect_state(ssl.get());
  require(SSL_set_app_data(ssl.get(), &session_key) == 1);
  if (identity_) require(identity_->give_to(*ssl));

  X509_VERIFY_PARAM* checks = SSL_get0_param(ssl.get());
  if (name.is_ip_address) {
    require(X509_VERIFY_PARAM_set1_ip_asc(checks, name.text.c_str()) == 1);
  } else {
    X509_VERIFY_PARAM_set_hostflags(
        checks, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS | X509_CHECK_FLAG_NEVER_CHECK_SUBJECT);
    require(X509_VERIFY_PARAM_set1_host(checks, name.text.data(), name.text.size()) == 1);
    require(SSL_set_tlsext_host_name(ssl.get(), name.text.c_str()) == 1);
  }

  // Resuming skips the checks, so it must not outlast the certificate that passed them.
  const Owned<SSL_SESSION> session = sessions_.find(session_key);
  const X509* certificate = session ? SSL_SESSION_get0_peer(session.get()) : nullptr;
  if (certificate != nullptr && !has_expired(*certificate)) {
    require(SSL_set_session(ssl.get(), session.get()) == 1);
  }
  return ssl;
}

int ClientSettings::keep_session(SSL* ssl, SSL_SESSION* session) noexcept {
  const auto* self = static_cast<const ClientSettings*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl)));
  try {
    self->sessions_.store(*static_cast<const std::string*>(SSL_get_app_data(ssl)), *session);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next handshake is full.
  }
  return 0;  // It has taken no reference.
}

}  // namespace netpark::tls::detail
