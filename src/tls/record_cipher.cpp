#include "tls/record_cipher.hpp"

#include <algorithm>

#include <openssl/core_names.h>
#include <openssl/kdf.h>

namespace netpark::tls::detail {
namespace {

constexpr int same_use = -1;

/// OpenSSL's parameters point to memory that is not constant, even those that it only reads.
OSSL_PARAM octets(const char* name, const void* bytes, std::size_t size) noexcept {
  return OSSL_PARAM_octet_string(name, const_cast<void*>(bytes), size);
}

std::array<OSSL_PARAM, 2> tag_at(const std::byte* place) noexcept {
  return {octets(OSSL_CIPHER_PARAM_AEAD_TAG, place, RecordCipher::tag_size), OSSL_PARAM_END};
}

}  // namespace

RecordCipher::RecordCipher(Use use, const SSL_CIPHER& suite, const Secret& secret,
                           std::uint64_t used)
    : context_(own(EVP_CIPHER_CTX_new())),
      sequence_(used),
      digest_(SSL_CIPHER_get_handshake_digest(&suite)),
      secret_(secret) {
  const EVP_CIPHER* cipher = EVP_get_cipherbynid(SSL_CIPHER_get_cipher_nid(&suite));
  require(EVP_CipherInit_ex2(context_.get(), cipher, nullptr, nullptr, use == Use::seal ? 1 : 0,
                             nullptr) == 1);
  derive_keys();
}

/// The standard's HKDF-Expand-Label.
Secret RecordCipher::expand(std::string_view label, std::size_t size) const {
  constexpr std::string_view prefix = "tls13 ";
  int mode = EVP_KDF_HKDF_MODE_EXPAND_ONLY;
  const std::array parameters = {
      OSSL_PARAM_construct_int(OSSL_KDF_PARAM_MODE, &mode),
      OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST,
                                       const_cast<char*>(EVP_MD_get0_name(digest_)), 0),
      octets(OSSL_KDF_PARAM_KEY, secret_.bytes.data(), secret_.size),
      octets(OSSL_KDF_PARAM_PREFIX, prefix.data(), prefix.size()),
      octets(OSSL_KDF_PARAM_LABEL, label.data(), label.size()),
      OSSL_PARAM_construct_end()};
  const Owned<EVP_KDF> method = own(EVP_KDF_fetch(nullptr, OSSL_KDF_NAME_TLS1_3_KDF, nullptr));
  Secret derived;
  derived.size = size;
  require(EVP_KDF_derive(own(EVP_KDF_CTX_new(method.get())).get(), derived.bytes.data(), size,
                         parameters.data()) == 1);
  return derived;
}

void RecordCipher::derive_keys() {
  const auto key_size = static_cast<std::size_t>(EVP_CIPHER_CTX_get_key_length(context_.get()));
  require(EVP_CipherInit_ex2(context_.get(), nullptr, expand("key", key_size).bytes.data(), nullptr,
                             same_use, nullptr) == 1);
  std::copy_n(expand("iv", base_nonce_.size()).bytes.begin(), base_nonce_.size(),
              base_nonce_.begin());
}

void RecordCipher::update() {
  secret_ = expand("traffic upd", secret_.size);
  derive_keys();
  sequence_ = 0;
}

void RecordCipher::forget_keys() noexcept {
  context_.reset();
  base_nonce_ = {};
  secret_ = {};
}

void RecordCipher::begin_record(const std::byte* header) {
  std::array nonce = base_nonce_;
  std::uint64_t number = sequence_++;
  for (auto byte = nonce.rbegin(); number != 0; ++byte, number >>= 8) {
    *byte ^= static_cast<unsigned char>(number);
  }
  require(EVP_CipherInit_ex2(context_.get(), nullptr, nullptr, nonce.data(), same_use, nullptr) ==
          1);
  transform({header, record_header_size}, nullptr);
}

/// With nowhere to go, the bytes are only authenticated.
void RecordCipher::transform(std::span<const std::byte> from, std::byte* to) {
  int count = 0;
  require(EVP_CipherUpdate(context_.get(), reinterpret_cast<unsigned char*>(to), &count,
                           reinterpret_cast<const unsigned char*>(from.data()),
                           static_cast<int>(from.size())) == 1);
}

void RecordCipher::seal(ContentType type, std::span<const std::byte> content, std::byte* record) {
  const std::size_t length = content.size() + 1 + tag_size;
  const std::array header = {static_cast<std::byte>(ContentType::data), std::byte{3}, std::byte{3},
                             static_cast<std::byte>(length >> 8), static_cast<std::byte>(length)};
  std::byte* const body = std::ranges::copy(header, record).out;
  begin_record(record);

  // The type follows the content. A short end is cheaper to copy beside it than to give a call.
  constexpr std::size_t stride = 1024;
  const std::size_t direct = content.size() - (content.size() % stride);
  if (direct != 0) transform(content.first(direct), body);
  *std::ranges::copy(content.subspan(direct), body + direct).out = static_cast<std::byte>(type);
  std::byte* const tag = body + content.size() + 1;
  transform({body + direct, tag}, body + direct);

  int none = 0;
  require(EVP_CipherFinal_ex(context_.get(), reinterpret_cast<unsigned char*>(tag), &none) == 1);
  require(EVP_CIPHER_CTX_get_params(context_.get(), tag_at(tag).data()) == 1);
}

bool RecordCipher::open(std::span<const std::byte> record, std::byte* inner) {
  if (record.size() < overhead) return false;
  const std::span body = record.first(record.size() - tag_size).subspan(record_header_size);
  begin_record(record.data());
  transform(body, inner);
  require(EVP_CIPHER_CTX_set_params(context_.get(), tag_at(record.last(tag_size).data()).data()) ==
          1);
  int none = 0;
  if (EVP_CipherFinal_ex(context_.get(), reinterpret_cast<unsigned char*>(inner), &none) == 1) {
    return true;
  }
  ERR_clear_error();
  return false;
}

}  // namespace netpark::tls::detail
