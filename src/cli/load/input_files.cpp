#include "input_files.hpp"

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <stdexcept>
#include <system_error>

#include "plan.hpp"
#include "quantities.hpp"

namespace netpark::cli {

std::string read_reply(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw std::invalid_argument(path + ": " + error.message());
  if (size == 0 || size > default_frame_limit) {
    throw std::invalid_argument(path + " must hold from 1 byte to 16 MiB");
  }
  std::string contents(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(contents.data(), static_cast<std::streamsize>(size))) {
    throw std::invalid_argument("cannot read " + path);
  }
  return contents;
}

std::vector<std::string> read_tokens(const std::string& path) {
  constexpr int longest = 64 << 10;
  std::ifstream file(path);
  std::vector<std::string> tokens;
  // Any beyond one for each connection would go unused.
  for (std::string token;
       tokens.size() < max_connections && file >> std::setw(longest + 1) >> token;) {
    if (token.size() > longest || !is_visible_ascii(token)) {
      throw std::invalid_argument("token " + format_count(tokens.size() + 1) + " of " + path +
                                  " is over 64 KiB long, or is not printable ASCII");
    }
    tokens.push_back(token);
  }
  if (tokens.empty()) throw std::invalid_argument("cannot read a token from " + path);
  return tokens;
}

}  // namespace netpark::cli
