#include "http/uri_syntax.hpp"

#include <cstdint>

#include "base/ip_text.hpp"

namespace netpark::http {
namespace {

constexpr int hex_value(char digit) noexcept {
  if (digit >= '0' && digit <= '9') return digit - '0';
  return to_lower(digit) >= 'a' && to_lower(digit) <= 'f' ? to_lower(digit) - 'a' + 10 : -1;
}

/// The size of the host that `text` starts with.
std::size_t host_size(std::string_view text) noexcept {
  if (text.starts_with('[')) {
    const std::string_view literal = text.substr(0, text.find(']') + 1);
    return is_ipv6_literal(literal) ? literal.size() : 0;
  }
  std::size_t size = 0;
  while (size < text.size() &&
         (host_name_characters.contains(text[size]) || escaped_byte(text.substr(size)))) {
    ++size;
  }
  return size;
}

}  // namespace

std::optional<char> escaped_byte(std::string_view text) noexcept {
  if (text.size() < 3 || text.front() != '%') return std::nullopt;
  const int high = hex_value(text[1]);
  const int low = hex_value(text[2]);
  return high >= 0 && low >= 0 ? std::optional(static_cast<char>((high * 16) + low)) : std::nullopt;
}

void append_escape(std::string& text, char letter) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  const auto byte = static_cast<std::uint8_t>(letter);
  text += {'%', digits[byte / 16], digits[byte % 16]};
}

std::string escaped_outside(const CharacterSet& allowed, std::string_view text) {
  std::string escaped;
  escaped.reserve(text.size());
  for (;; text.remove_prefix(1)) {
    escaped += take_while(text, allowed);
    if (text.empty()) return escaped;
    escaped_byte(text) ? escaped.push_back('%') : append_escape(escaped, text.front());
  }
}

bool is_ipv6_literal(std::string_view host) noexcept {
  return host.starts_with('[') && host.ends_with(']') &&
         netpark::detail::parse_ipv6(host.substr(1, host.size() - 2));
}

bool is_host_and_port(std::string_view text) noexcept {
  const std::string_view rest = text.substr(host_size(text));
  if (rest.size() == text.size()) return false;
  return rest.empty() || (rest.front() == ':' && digit_characters.contains_all(rest.substr(1)));
}

}  // namespace netpark::http
