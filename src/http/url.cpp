#include <netpark/http/url.hpp>

#include <charconv>
#include <cstdint>

#include "http/syntax.hpp"

namespace netpark::http {
namespace {

/// The byte that `text` starts with an escape of.
std::optional<char> escaped_byte(std::string_view text) noexcept {
  std::uint8_t byte = 0;
  if (text.size() < 3 || text.front() != '%') return std::nullopt;
  const char* end = text.data() + 3;
  if (std::from_chars(text.data() + 1, end, byte, 16).ptr != end) return std::nullopt;
  return static_cast<char>(byte);
}

std::string decode_form_text(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const std::optional<char> byte = escaped_byte(text);
    decoded += byte.value_or(text.front() == '+' ? ' ' : text.front());
    text.remove_prefix(byte ? 3 : 1);
  }
  return decoded;
}

void append_escape(std::string& text, char letter) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  const auto byte = static_cast<std::uint8_t>(letter);
  text += {'%', digits[byte / 16], digits[byte % 16]};
}

}  // namespace

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char letter : text) {
    const bool is_plain = is_alphanumeric(letter) || std::string_view("-._~").contains(letter);
    is_plain ? encoded.push_back(letter) : append_escape(encoded, letter);
  }
  return encoded;
}

std::optional<std::string> canonical_path(std::string_view path) {
  std::string canonical;
  while (!path.empty()) {
    const std::optional<char> byte = escaped_byte(path);
    if (!byte && path.front() == '%') return std::nullopt;
    const char letter = byte.value_or(path.front());
    const bool is_plain = path_characters.contains(letter) && byte != '/';
    is_plain ? canonical.push_back(letter) : append_escape(canonical, letter);
    path.remove_prefix(byte ? 3 : 1);
  }
  return canonical;
}

std::optional<std::string> percent_decode(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const std::optional<char> byte = escaped_byte(text);
    if (!byte && text.front() == '%') return std::nullopt;
    decoded += byte.value_or(text.front());
    text.remove_prefix(byte ? 3 : 1);
  }
  return decoded;
}

std::optional<std::string> form_value(std::string_view form, std::string_view name) {
  while (!form.empty()) {
    std::string_view pair = take_item(form, '&');
    if (decode_form_text(take_item(pair, '=')) == name) return decode_form_text(pair);
  }
  return std::nullopt;
}

}  // namespace netpark::http
