#include "gateway/json_escape.hpp"

#include <array>
#include <cstdint>
#include <cstring>

namespace netpark::gateway {
namespace {

/// It is copied whole, as one word, and the next one overwrites what was too much.
struct Spelling {
  std::array<char, 7> letters;
  std::uint8_t size;
};

constexpr Spelling spelling_of(std::size_t byte) {
  constexpr std::string_view with_short_form = "\"\\\b\f\n\r\t";
  constexpr std::string_view short_forms = "\"\\bfnrt";
  constexpr std::string_view digits = "0123456789abcdef";
  const auto letter = static_cast<char>(byte);
  if (const std::size_t at = with_short_form.find(letter); at != std::string_view::npos) {
    return {{'\\', short_forms[at]}, 2};
  }
  if (byte < ' ') return {{'\\', 'u', '0', '0', digits[byte / 16], digits[byte % 16]}, 6};
  return {{letter}, 1};
}

constexpr auto spellings = [] {
  std::array<Spelling, 256> all{};
  for (std::size_t byte = 0; byte < all.size(); ++byte) all[byte] = spelling_of(byte);
  return all;
}();

}  // namespace

std::size_t escaped_size(std::string_view text) noexcept {
  std::size_t size = 0;
  for (const char byte : text) size += spellings[static_cast<unsigned char>(byte)].size;
  return size;
}

void append_escaped(std::string& json, std::string_view text, std::size_t size) {
  if (size == text.size()) {
    json += text;
    return;
  }
  const std::size_t start = json.size();
  json.resize(start + size + sizeof(Spelling));
  char* end = json.data() + start;
  for (const char byte : text) {
    const Spelling& spelling = spellings[static_cast<unsigned char>(byte)];
    std::memcpy(end, &spelling, sizeof(Spelling));
    end += spelling.size;
  }
  json.resize(start + size);
}

}  // namespace netpark::gateway
