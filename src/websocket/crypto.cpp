#include "websocket/crypto.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>

#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "http/syntax.hpp"

namespace netpark::ws {
namespace {

void fill_randomly(void* bytes, std::size_t size) {
  if (RAND_bytes(static_cast<unsigned char*>(bytes), static_cast<int>(size)) != 1) {
    throw std::runtime_error("OpenSSL has no random bytes");
  }
}

std::string to_base64(std::span<const unsigned char> bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  // It also writes the zero that a string has after its end.
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), bytes.data(),
                  static_cast<int>(bytes.size()));
  return text;
}

}  // namespace

Mask random_mask() {
  // A call to OpenSSL costs more than a small message does.
  struct Supply {
    std::array<Mask, 128> masks;
    std::size_t left;
  };
  constinit thread_local Supply supply{};
  if (supply.left == 0) {
    fill_randomly(supply.masks.data(), sizeof(supply.masks));
    supply.left = supply.masks.size();
  }
  return supply.masks[--supply.left];
}

std::string random_key() {
  std::array<unsigned char, 16> nonce{};
  fill_randomly(nonce.data(), nonce.size());
  return to_base64(nonce);
}

bool is_key(std::string_view text) noexcept {
  return text.size() == 24 && text.ends_with("==") &&
         std::ranges::all_of(text.substr(0, 22), [](char digit) {
           return http::is_alphanumeric(digit) || digit == '+' || digit == '/';
         });
}

std::string accept_for(std::string_view key) {
  const std::string salted = std::string(key) + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  if (SHA1(reinterpret_cast<const unsigned char*>(salted.data()), salted.size(), digest.data()) ==
      nullptr) {
    throw std::runtime_error("OpenSSL has no SHA-1");
  }
  return to_base64(digest);
}

}  // namespace netpark::ws
