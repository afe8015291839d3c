#pragma once

#include <netpark/base/error.hpp>
#include <netpark/tls/options.hpp>

#include "tls/openssl.hpp"

namespace netpark::tls::detail {

/// An `Identity` that has been read and checked.
class Credentials {
 public:
  /// It is checked against the rules of `context`.
  static Result<Credentials> load(const Identity& identity, SSL_CTX& context);

  [[nodiscard]] const X509& certificate() const noexcept { return *certificate_; }
  /// Makes them the ones that `ssl` shows for their type of key.
  [[nodiscard]] bool give_to(SSL& ssl) const noexcept;

 private:
  Owned<X509> certificate_;
  Owned<CertificateStack> issuers_;
  Owned<EVP_PKEY> key_;
};

}  // namespace netpark::tls::detail
