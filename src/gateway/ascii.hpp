#pragma once

#include <string>
#include <string_view>

namespace netpark::gateway {

/// Changes only ASCII letters, whatever the locale.
[[nodiscard]] inline std::string lower_cased(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

}  // namespace netpark::gateway
