#pragma once

// The small pieces of RFC 9110's grammar.

#include <algorithm>
#include <string_view>

namespace netpark::http {

inline constexpr std::string_view crlf = "\r\n";

constexpr char to_lower(char letter) noexcept {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

constexpr bool is_alphanumeric(char letter) noexcept {
  return (to_lower(letter) >= 'a' && to_lower(letter) <= 'z') || (letter >= '0' && letter <= '9');
}

constexpr bool equals_ignoring_case(std::string_view left, std::string_view right) noexcept {
  return std::ranges::equal(left, right, {}, to_lower, to_lower);
}

constexpr bool is_token(std::string_view text) noexcept {
  return !text.empty() && std::ranges::all_of(text, [](char letter) {
    return is_alphanumeric(letter) || std::string_view("!#$%&'*+-.^_`|~").contains(letter);
  });
}

/// Whether it has only the characters of a host and a port.
constexpr bool is_host(std::string_view text) noexcept {
  return std::ranges::all_of(text, [](char letter) {
    return is_alphanumeric(letter) || letter == '.' || letter == ':' ||
           std::string_view("-_[]~%!$&'()*+,;=").contains(letter);
  });
}

/// Whether a path may have it without an escape.
constexpr bool is_plain_in_path(char letter) noexcept {
  return letter == '/' || is_alphanumeric(letter) ||
         std::string_view("-._~!$&'()*+,;=:@").contains(letter);
}

/// A tab does not count.
constexpr bool has_control(std::string_view text) noexcept {
  return std::ranges::any_of(
      text, [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte == 0x7F; });
}

constexpr std::string_view trimmed(std::string_view text) noexcept {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes the first item from a list, with its separator, and returns it.
constexpr std::string_view take_item(std::string_view& list, char separator) noexcept {
  const std::string_view item = list.substr(0, list.find(separator));
  list.remove_prefix(std::min(item.size() + 1, list.size()));
  return item;
}

/// Whether `token` is one of the comma-separated items, in any case.
constexpr bool has_token(std::string_view list, std::string_view token) noexcept {
  while (!list.empty()) {
    if (equals_ignoring_case(trimmed(take_item(list, ',')), token)) return true;
  }
  return false;
}

}  // namespace netpark::http
