#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <string>

#include <openssl/bio.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>
#include <openssl/x509v3.h>

namespace netpark::tls::detail {

using CertificateStack = STACK_OF(X509);

struct Free {
  void operator()(BIO* bio) const noexcept { BIO_free(bio); }
  void operator()(CertificateStack* stack) const noexcept { sk_X509_pop_free(stack, X509_free); }
  void operator()(EVP_CIPHER_CTX* context) const noexcept { EVP_CIPHER_CTX_free(context); }
  void operator()(EVP_KDF* method) const noexcept { EVP_KDF_free(method); }
  void operator()(EVP_KDF_CTX* context) const noexcept { EVP_KDF_CTX_free(context); }
  void operator()(EVP_PKEY* key) const noexcept { EVP_PKEY_free(key); }
  void operator()(GENERAL_NAMES* names) const noexcept { GENERAL_NAMES_free(names); }
  void operator()(SSL* ssl) const noexcept { SSL_free(ssl); }
  void operator()(SSL_CTX* context) const noexcept { SSL_CTX_free(context); }
  void operator()(SSL_SESSION* session) const noexcept { SSL_SESSION_free(session); }
  void operator()(X509* certificate) const noexcept { X509_free(certificate); }
  void operator()(X509_STORE* store) const noexcept { X509_STORE_free(store); }
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

/// These are for calls that fail only for want of memory.
inline void require(bool succeeded) {
  if (succeeded) return;
  ERR_clear_error();
  throw std::bad_alloc();
}

template <class T>
Owned<T> own(T* made) {
  require(made != nullptr);
  return Owned<T>(made);
}

/// What `print` writes to a BIO.
template <class Print>
std::string printed(Print print) {
  const Owned<BIO> bio = own(BIO_new(BIO_s_mem()));
  print(bio.get());
  char* text = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(bio.get(), &text));
  return size != 0 ? std::string(text, size) : std::string();
}

}  // namespace netpark::tls::detail
