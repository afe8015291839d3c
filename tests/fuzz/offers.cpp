// Whatever a server answers to an offer of compression, a client accepts, and zlib can do.

#include <string>

#include "fuzz/target.hpp"
#include "http/syntax.hpp"
#include "websocket/deflate.hpp"
#include "websocket/deflate_offers.hpp"

namespace netpark::fuzz {

void check(std::string_view input) {
  if (http::has_control(input)) return;
  const http::Headers request = {{ws::extensions_field, "permessage-deflate" + std::string(input)}};
  const auto offers = ws::extensions_in(request);
  if (!offers) return;
  const auto window = ws::read_deflate_answer(*offers);
  require(!window || (*window >= 8 && *window <= ws::largest_window_bits));

  const auto answer = ws::answer_deflate_offers(*offers);
  if (!answer) return;
  const http::Headers response = {{ws::extensions_field, answer->extension}};
  const auto agreed = ws::extensions_in(response);
  require(agreed && ws::read_deflate_answer(*agreed));
  require(ws::compress(std::string(200, 'x'), answer->window_bits).has_value());
}

}  // namespace netpark::fuzz
