// A WebSocket hears and says the same on any split, and inflating undoes deflating.

#include <string>

#include "fuzz/target.hpp"
#include "websocket/deflate.hpp"
#include "websocket/raw_frames.hpp"

namespace netpark::fuzz {
namespace {

void check_splits(std::string_view bytes, std::size_t first, std::size_t size) {
  const ws::Options options{.max_message = 600, .compression = true};
  require(test::conversation_in({bytes}, options) ==
          test::conversation_in(test::split(bytes, first, size), options));
}

/// Text that is checked piece by piece gets the verdict of the whole.
void check_text(std::string_view text, std::size_t size) {
  std::string bytes = test::client_frame(test::bits::text, "");
  for (const std::string_view part : test::split(text, size, size)) {
    bytes += test::client_frame(test::bits::more, part);
  }
  bytes += test::client_frame(test::bits::fin, "");
  const std::string verdict = ws::is_utf8(text) ? "T[" + std::string(text) + "]1006" : "1007";
  require(test::conversation_in({bytes}).heard == verdict);
}

void check_deflate(std::string_view bytes, std::size_t limit) {
  const auto roomy = ws::decompress(bytes, std::size_t{1} << 20);
  const auto tight = ws::decompress(bytes, limit);
  require(tight.has_value() == (roomy && roomy->size() <= limit));
  require(!tight || tight->view() == roomy->view());
  if (const auto smaller = ws::compress(bytes, ws::smallest_window_bits)) {
    const auto back = ws::decompress(*smaller, bytes.size());
    require(back && back->view() == bytes);
  }
}

}  // namespace

void check(std::string_view input) {
  const std::size_t first = take_number(input);
  const std::size_t size = take_number(input);
  check_splits(input, first, size);
  check_text(input, size);
  check_deflate(input, first * 4);
}

}  // namespace netpark::fuzz
