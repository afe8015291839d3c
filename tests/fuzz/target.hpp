#pragma once

// Each target includes this, and defines `check`.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <source_location>
#include <string_view>

namespace netpark::fuzz {

void check(std::string_view input);

inline void require(bool holds, std::source_location place = std::source_location::current()) {
  if (holds) return;
  (void)std::fprintf(stderr, "%s:%u: the property does not hold\n", place.file_name(),
                     static_cast<unsigned>(place.line()));
  std::abort();
}

/// Removes a byte from the end of the input, where it spoils no seed: a number from 1 to 256.
inline std::size_t take_number(std::string_view& input) {
  if (input.empty()) return 1;
  const auto byte = static_cast<std::uint8_t>(input.back());
  input.remove_suffix(1);
  return std::size_t{byte} + 1;
}

}  // namespace netpark::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers, readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  netpark::fuzz::check({data, size});
  return 0;
}
