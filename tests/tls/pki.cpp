#include "tls/pki.hpp"

#include <random>
#include <stdexcept>

#include <openssl/pem.h>

#include "tls/openssl.hpp"

namespace netpark::test {
namespace {

using tls::detail::own;
using tls::detail::Owned;
using tls::detail::printed;

void check(bool succeeded) {
  if (!succeeded) throw std::runtime_error(ERR_error_string(ERR_get_error(), nullptr));
}

template <class Read>
auto parsed(const std::string& pem, Read read) {
  return own(read(own(BIO_new_mem_buf(pem.c_str(), -1)).get(), nullptr, nullptr, nullptr));
}

template <class Write>
std::string key_as_text(EVP_PKEY* key, const std::string& password, Write write) {
  const EVP_CIPHER* cipher = password.empty() ? nullptr : EVP_aes_128_cbc();
  return printed([&](BIO* bio) {
    check(write(bio, key, cipher, reinterpret_cast<const unsigned char*>(password.data()),
                static_cast<int>(password.size()), nullptr, nullptr) == 1);
  });
}

Owned<EVP_PKEY> new_key(KeyType type) {
  if (type == KeyType::ecdsa) return own(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  const std::size_t bits = type == KeyType::rsa ? 2048 : 1024;
  return own(EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", bits));
}

void add_extension(X509& certificate, int kind, const std::string& value) {
  if (value.empty()) return;
  X509_EXTENSION* extension = X509V3_EXT_conf_nid(nullptr, nullptr, kind, value.c_str());
  check(extension != nullptr && X509_add_ext(&certificate, extension, -1) == 1);
  X509_EXTENSION_free(extension);
}

/// With no issuer, it signs itself.
KeyPair make(const CertificateRequest& request, const KeyPair* issuer) {
  const Owned<EVP_PKEY> key = new_key(request.key);
  const Owned<X509> made = own(X509_new());
  X509_set_version(made.get(), X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(made.get()), std::random_device()());
  X509_gmtime_adj(X509_getm_notBefore(made.get()), request.valid_from.count());
  X509_gmtime_adj(X509_getm_notAfter(made.get()), request.valid_until.count());
  X509_set_pubkey(made.get(), key.get());
  X509_NAME_add_entry_by_txt(X509_get_subject_name(made.get()), "CN", MBSTRING_UTF8,
                             reinterpret_cast<const unsigned char*>(request.common_name.c_str()),
                             -1, -1, 0);
  add_extension(*made, NID_subject_alt_name, request.names);
  add_extension(*made, NID_ext_key_usage, request.usage);
  if (request.is_authority) add_extension(*made, NID_basic_constraints, "critical,CA:TRUE");

  KeyPair pair{.key = key_as_text(key.get(), "", PEM_write_bio_PrivateKey)};
  const Owned<X509> signer = issuer ? parsed(issuer->certificate, PEM_read_bio_X509) : nullptr;
  const auto signing_key = parsed(issuer ? issuer->key : pair.key, PEM_read_bio_PrivateKey);
  X509_set_issuer_name(made.get(), X509_get_subject_name(signer ? signer.get() : made.get()));
  check(X509_sign(made.get(), signing_key.get(), EVP_sha256()) != 0);
  pair.certificate = printed([&made](BIO* bio) { PEM_write_bio_X509(bio, made.get()); });
  return pair;
}

}  // namespace

KeyPair KeyPair::new_root(const std::string& common_name) {
  return make({.common_name = common_name, .names = "", .is_authority = true}, nullptr);
}

KeyPair KeyPair::issue(const CertificateRequest& request) const { return make(request, this); }

std::string KeyPair::encrypted_key(const std::string& password) const {
  return key_as_text(parsed(key, PEM_read_bio_PrivateKey).get(), password,
                     PEM_write_bio_PrivateKey);
}

std::string KeyPair::traditional_key(const std::string& password) const {
  return key_as_text(parsed(key, PEM_read_bio_PrivateKey).get(), password,
                     PEM_write_bio_PrivateKey_traditional);
}

const KeyPair& test_root() {
  static const KeyPair root = KeyPair::new_root();
  return root;
}

const KeyPair& test_leaf() {
  static const KeyPair leaf = test_root().issue();
  return leaf;
}

}  // namespace netpark::test
