// Whatever a server answers to an offer of compression, a client accepts, and zlib can do.

#include <string>

#include "fuzz/target.hpp"
#include "http/syntax.hpp"
#include "websocket/deflate.hpp"

namespace netpark::fuzz {

void check(std::string_view input) {
  if (http::has_control(input)) return;
  const std::string offers = "permessage-deflate" + std::string(input);
  const auto window = ws::read_deflate_answer(offers);
  require(!window || (*window >= 8 && *window <= ws::largest_window_bits));

  const auto answer = ws::answer_deflate_offers({{"Sec-WebSocket-Extensions", offers}});
  if (!answer) return;
  require(ws::read_deflate_answer(answer->extension).has_value());
  require(ws::compress(std::string(200, 'x'), answer->window_bits).has_value());
}

}  // namespace netpark::fuzz
