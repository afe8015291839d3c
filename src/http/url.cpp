#include <netpark/http/url.hpp>

#include <algorithm>

#include "http/uri_syntax.hpp"

namespace netpark::http {
namespace {

/// Removes the first character of a form's `text`, which is not empty, and returns it decoded.
char take_form_character(std::string_view& text) noexcept {
  const char first = text.front();
  const std::optional<char> byte = first == '%' ? escaped_byte(text) : std::nullopt;
  text.remove_prefix(byte ? 3 : 1);
  return byte.value_or(first == '+' ? ' ' : first);
}

std::string decode_form_text(std::string_view text) {
  std::string decoded(text.size(), '\0');
  auto end = decoded.begin();
  while (!text.empty()) *end++ = take_form_character(text);
  decoded.erase(end, decoded.end());
  return decoded;
}

bool decodes_to(std::string_view text, std::string_view expected) noexcept {
  // An escape takes two bytes more than what it stands for, so most names fail by their size.
  if (text.size() < expected.size() || (text.size() - expected.size()) % 2 != 0) return false;
  for (const char letter : expected) {
    if (text.empty() || take_form_character(text) != letter) return false;
  }
  return text.empty();
}

}  // namespace

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (;; text.remove_prefix(1)) {
    encoded += take_while(text, unreserved_characters);
    if (text.empty()) return encoded;
    append_escape(encoded, text.front());
  }
}

std::optional<std::string> percent_decode(std::string_view text) {
  std::string decoded;
  for (;; text.remove_prefix(3)) {
    const std::size_t plain = std::min(text.find('%'), text.size());
    decoded += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return decoded;
    const std::optional<char> byte = escaped_byte(text);
    if (!byte) return std::nullopt;
    decoded += *byte;
  }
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

std::optional<std::string> form_value(std::string_view form, std::string_view name) {
  while (!form.empty()) {
    std::string_view pair = take_item(form, '&');
    if (!pair.empty() && decodes_to(take_item(pair, '='), name)) return decode_form_text(pair);
  }
  return std::nullopt;
}

std::vector<FormField> form_fields(std::string_view form) {
  std::vector<FormField> fields;
  while (!form.empty()) {
    std::string_view pair = take_item(form, '&');
    if (pair.empty()) continue;
    const std::string_view name = take_item(pair, '=');
    fields.push_back({decode_form_text(name), decode_form_text(pair)});
  }
  return fields;
}

}  // namespace netpark::http
