#include "gateway/base64.hpp"

#include <openssl/evp.h>

#include <algorithm>

namespace netpark::gateway {
namespace {

/// Turns either alphabet into the other, so a letter of the wrong one stays wrong.
void swap_alphabets(std::string& text) noexcept {
  std::ranges::transform(text, text.begin(), [](char letter) {
    const bool is_62 = letter == '+' || letter == '-';
    const bool is_63 = letter == '/' || letter == '_';
    return static_cast<char>(letter ^ (is_62 ? '+' ^ '-' : 0) ^ (is_63 ? '/' ^ '_' : 0));
  });
}

}  // namespace

std::string to_base64(Bytes bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::optional<Buffer> from_base64(std::string_view text) {
  if (text.empty()) return Buffer();
  Buffer bytes((text.size() + 3) / 4 * 3);
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()),
                                   static_cast<int>(text.size()));
  if (size < 0 || static_cast<std::size_t>(size) != bytes.size()) return std::nullopt;
  // OpenSSL takes padding for zeros, wherever it stands.
  bytes.remove_suffix(text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0);
  return to_base64(bytes) == text ? std::optional(bytes) : std::nullopt;
}

std::string to_base64url(Bytes bytes) {
  std::string text = to_base64(bytes);
  text.erase(text.find_last_not_of('=') + 1);
  swap_alphabets(text);
  return text;
}

std::optional<Buffer> from_base64url(std::string_view text) {
  if (text.contains('=')) return std::nullopt;
  std::string standard(text);
  swap_alphabets(standard);
  standard.resize((text.size() + 3) / 4 * 4, '=');
  return from_base64(standard);
}

}  // namespace netpark::gateway
