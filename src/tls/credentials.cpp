#include "tls/credentials.hpp"

#include <algorithm>
#include <utility>

#include <netpark/base/log.hpp>
#include <netpark/tls/error.hpp>

#include "tls/certificate.hpp"
#include "tls/failure.hpp"
#include "tls/pem.hpp"

namespace netpark::tls::detail {

Result<Credentials> Credentials::load(const Identity& identity, SSL_CTX& context) {
  constexpr const char* operation = "load certificate";
  auto chain = load_certificates(identity.certificate, operation);
  if (!chain) return std::unexpected(chain.error());
  const Pem& key_source = identity.key.empty() ? identity.certificate : identity.key;
  auto key = load_key(key_source, identity.password);
  if (!key) return std::unexpected(key.error());

  // Ours is the one that the key fits, wherever in the file it is.
  const auto ours = std::ranges::find_if(*chain, [&key](const Owned<X509>& certificate) {
    return X509_check_private_key(certificate.get(), key->get()) == 1;
  });
  if (ours == chain->end()) {
    return load_failure(take_failure(Errc::key_mismatch), "load key", key_source);
  }
  forget_failures();

  Credentials loaded;
  loaded.certificate_ = std::move(*ours);
  loaded.key_ = std::move(*key);
  loaded.issuers_ = own(sk_X509_new_null());
  chain->erase(ours);
  for (const Owned<X509>& issuer : *chain) {
    require(X509_add_cert(loaded.issuers_.get(), issuer.get(), X509_ADD_FLAG_UP_REF) == 1);
  }
  if (!loaded.give_to(*own(SSL_new(&context)))) {
    return load_failure(take_failure(Errc::certificate_unusable), operation, identity.certificate);
  }
  // Refusing it would keep a server from starting, and from serving its other names.
  if (has_expired(loaded.certificate())) {
    const std::string name = identity.certificate.is_file()
                                 ? identity.certificate.source()
                                 : describe(loaded.certificate()).subject;
    log(LogLevel::warning, "the certificate " + name + " has expired, and peers will refuse it");
  }
  return loaded;
}

bool Credentials::give_to(SSL& ssl) const noexcept {
  return SSL_use_cert_and_key(&ssl, certificate_.get(), key_.get(), issuers_.get(), 1) == 1;
}

}  // namespace netpark::tls::detail
