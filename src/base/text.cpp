#include "base/text.hpp"

namespace netpark::detail {

std::string escape_controls(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string escaped;
  escaped.reserve(text.size());
  for (const char character : text) {
    const auto code = static_cast<unsigned char>(character);
    if (code < ' ' || code == 0x7f) {
      escaped += {'\\', 'x', digits[code / 16], digits[code % 16]};
    } else {
      escaped += character;
    }
  }
  return escaped;
}

}  // namespace netpark::detail
