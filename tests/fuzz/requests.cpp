// Heads and chunked bodies read the same on any split, and a head that passes has one framing.

#include <algorithm>
#include <string>

#include "fuzz/target.hpp"
#include "http/header_lines.hpp"
#include "http/split_input.hpp"
#include "http/uri_syntax.hpp"

namespace netpark::fuzz {
namespace {

constexpr std::size_t limit = 300;

/// What the parser accepts, `Headers` must read in the same way.
void check_fields(const http::Head& head) {
  const http::Headers headers = http::HeaderLines::adopt(Buffer::copy_of(head.field_lines));
  std::ptrdiff_t fields = 0;
  int framings = 0;
  for (const auto& [name, value] : headers) {
    require(http::is_token(name) && !http::has_control(value));
    ++fields;
    if (http::equals_ignoring_case(name, "Content-Length") ||
        http::equals_ignoring_case(name, "Transfer-Encoding")) {
      ++framings;
    }
  }
  require(fields == std::ranges::count(head.field_lines, '\n'));
  const bool is_last_and_bodiless =
      head.status != 0 && !http::status_allows_body(head.status) && !head.keeps_alive;
  require(framings <= 1 || is_last_and_bodiless);
  if (head.status != 0) return;
  require(head.host == headers.get("Host").value_or(""));
  require(head.host.empty() || http::is_host_and_port(head.host));
  const bool is_chunked = head.body.end == http::BodyShape::End::after_last_chunk;
  require(is_chunked == headers.get("Transfer-Encoding").has_value());
  require(head.body.length ==
          std::stoull(std::string(headers.get("Content-Length").value_or("0"))));
  require(http::is_token(head.method) && !http::has_control(head.target));
}

/// What is parsed in one pass, the framing and the parser must take in the same way.
void check_one_pass(std::string_view bytes, const Framing::Scan& scan) {
  http::Head head;
  if (!http::parse_first_request_head(bytes, head) || head.size_in(bytes) > limit) return;
  require(scan.is_frame && scan.prefix == 0 && scan.payload == head.size_in(bytes));
  require(http::parse_request_head(bytes.substr(0, scan.payload)).has_value());
}

void check_head(std::string_view bytes) {
  const Framing::Scan scan = http::HeadFraming(limit, true).scan(bytes, 0);
  check_one_pass(bytes, scan);
  if (!scan.is_frame) return;
  const std::string_view text = bytes.substr(scan.prefix, scan.payload);
  if (const auto head = http::parse_request_head(text)) check_fields(*head);
  if (const auto head = http::parse_response_head(text, "GET")) check_fields(*head);
}

}  // namespace

void check(std::string_view input) {
  const std::size_t first = take_number(input);
  const std::size_t size = take_number(input);
  for (const char* start :
       {"", "GET / HTTP/1.1\r\nHost: ", "POST / HTTP/1.1\r\nHost: h\r\n", "HTTP/1.1 200 OK\r\n"}) {
    check_head(start + std::string(input));
  }
  const std::string_view start =
      size % 2 == 0 ? "POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n"
                    : "GET / HTTP/1.0\r\n";
  const std::string bytes = std::string(start).append(input);
  require(test::requests_in({bytes}, limit) ==
          test::requests_in(test::split(bytes, first, (size + 1) / 2), limit));
}

}  // namespace netpark::fuzz
