#pragma once

// The small pieces of RFC 9110's grammar.

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace netpark::http {

inline constexpr std::string_view crlf = "\r\n";

constexpr char to_lower(char letter) noexcept {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

constexpr bool is_alphanumeric(char letter) noexcept {
  return (to_lower(letter) >= 'a' && to_lower(letter) <= 'z') || (letter >= '0' && letter <= '9');
}

/// Tells its members with one load.
class CharacterSet {
 public:
  template <class Predicate>
  static consteval CharacterSet where(Predicate is_member) {
    CharacterSet set;
    for (std::size_t byte = 0; byte < set.members_.size(); ++byte)
      set.members_[byte] = is_member(byte);
    return set;
  }
  static consteval CharacterSet alphanumeric_and(std::string_view others) {
    return where([others](std::size_t byte) {
      return is_alphanumeric(static_cast<char>(byte)) || others.contains(static_cast<char>(byte));
    });
  }

  [[nodiscard]] constexpr bool contains(char letter) const noexcept {
    return members_[static_cast<unsigned char>(letter)];
  }
  [[nodiscard]] constexpr bool contains_all(std::string_view text) const noexcept {
    bool all = true;  // It nearly always does, so an early exit would only cost a branch for each.
    for (const char letter : text) all &= contains(letter);
    return all;
  }

 private:
  std::array<bool, 256> members_{};
};

inline constexpr auto digit_characters =
    CharacterSet::where([](auto byte) { return byte >= '0' && byte <= '9'; });
inline constexpr auto visible_characters =
    CharacterSet::where([](auto byte) { return byte > ' ' && byte != 0x7F; });
/// Those of a field's value.
inline constexpr auto text_characters =
    CharacterSet::where([](auto byte) { return (byte >= ' ' && byte != 0x7F) || byte == '\t'; });
inline constexpr auto token_characters = CharacterSet::alphanumeric_and("!#$%&'*+-.^_`|~");
inline constexpr auto blank_characters =
    CharacterSet::where([](auto byte) { return byte == ' ' || byte == '\t'; });

constexpr bool equals_ignoring_case(std::string_view left, std::string_view right) noexcept {
  return left.size() == right.size() && std::ranges::equal(left, right, {}, to_lower, to_lower);
}

constexpr bool is_token(std::string_view text) noexcept {
  return !text.empty() && token_characters.contains_all(text);
}

/// A tab does not count.
constexpr bool has_control(std::string_view text) noexcept {
  return !text_characters.contains_all(text);
}

[[gnu::always_inline]] constexpr std::string_view trimmed(std::string_view text) noexcept {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes all that is `allowed` from the start of `text`, and returns it.
constexpr std::string_view take_while(std::string_view& text,
                                      const CharacterSet& allowed) noexcept {
  std::size_t size = 0;
  while (size < text.size() && allowed.contains(text[size])) ++size;
  const std::string_view taken(text.data(), size);
  text.remove_prefix(size);
  return taken;
}

/// Removes the first item from a list, with its separator, and returns it.
constexpr std::string_view take_item(std::string_view& list, char separator) noexcept {
  const std::string_view item = list.substr(0, list.find(separator));
  list.remove_prefix(std::min(item.size() + 1, list.size()));
  return item;
}

/// The size of the quoted string that `text` starts with, or 0 if it has no closing quote.
constexpr std::size_t quoted_size(std::string_view text) noexcept {
  for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2U : 1U) {
    if (text[at] == '"') return at + 1;
  }
  return 0;
}

/// Goes through a comma-separated list (RFC 9110, section 5.6.1). A quote that is never closed is
/// an ordinary character, or a client could hide with it what a proxy has appended.
class ListReader {
 public:
  constexpr explicit ListReader(std::string_view list) noexcept : rest_(list) {}

  /// Without its blanks, and never empty.
  constexpr std::optional<std::string_view> next() noexcept {
    while (!rest_.empty()) {
      const std::string_view item = rest_.substr(0, find_comma());
      rest_.remove_prefix(std::min(item.size() + 1, rest_.size()));
      if (const std::string_view text = trimmed(item); !text.empty()) return text;
    }
    return std::nullopt;
  }

 private:
  constexpr std::size_t find_comma() noexcept {
    std::size_t at = 0;
    while (at < rest_.size() && rest_[at] != ',') {
      const bool opens = rest_[at] == '"' && heeds_quotes_;
      const std::size_t step = opens ? quoted_size(rest_.substr(at)) : 1;
      if (step == 0) heeds_quotes_ = false;
      at += step;
    }
    return at;
  }

  std::string_view rest_;
  bool heeds_quotes_ = true;
};

/// Whether `token` is one of the comma-separated items, in any case.
constexpr bool has_token(std::string_view list, std::string_view token) noexcept {
  for (ListReader items(list); const auto item = items.next();) {
    if (equals_ignoring_case(*item, token)) return true;
  }
  return false;
}

}  // namespace netpark::http
