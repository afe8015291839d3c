// Decoding undoes encoding, and a route's parameters get exactly what the path has.

#include <algorithm>
#include <optional>
#include <string>
#include <variant>

#include <netpark/http/router.hpp>
#include <netpark/http/url.hpp>

#include "fuzz/target.hpp"
#include "http/exchange.hpp"
#include "http/split_input.hpp"
#include "http/uri_syntax.hpp"

namespace netpark::fuzz {
namespace {

using http::Request;

/// Each route puts its path together again.
std::optional<std::string> path_as_routed(std::string_view target) {
  struct Unserved final : Serving {};
  std::optional<std::string> routed;
  http::Router routes;
  const auto add = [&](const char* pattern, const char* start, const char* name) {
    routes.get(pattern, [&routed, start, name](Request& request) -> Task<http::Response> {
      routed = start + request.param(name);
      // An upgrade is the one answer that asks nothing of a server.
      co_return http::Response::take_over(101, [](const Conn& conn, Serving& /*unused*/) {
        return test::feed(conn, {});
      }).with_header("Upgrade", "x");
    });
  };
  add("/a/{one}", "/a/", "one");
  add("/a/b/{rest...}", "/a/b/", "rest");
  add("/{all...}", "/", "all");

  const http::ServerOptions options;
  const http::Handler handler = routes;
  Unserved serving;
  const auto exchange = [&]() -> Task<> {
    const std::string head =
        "GET " + std::string(target) + " HTTP/1.1\r\nHost: h\r\nUpgrade: x\r\n\r\n";
    const std::pair<Conn, Conn> ends = pipe();
    http::Exchange one(ends.first, serving, options);
    if (one.accept(Buffer::copy_of(head)) != 0) co_return;
    auto answered = one.answer(handler);
    if (auto* rest = std::get_if<Task<http::Exchange::Next>>(&answered)) (void)co_await *rest;
  };
  test::in_virtual_time(exchange());
  return routed;
}

}  // namespace

void check(std::string_view input) {
  const std::string encoded = http::percent_encode(input);
  require(http::percent_decode(encoded) == input);
  require(http::form_value("=&x" + encoded + '=' + encoded, 'x' + std::string(input)) == input);
  const std::string escaped = http::escaped_outside(http::query_characters, input);
  require(http::escaped_outside(http::query_characters, escaped) == escaped);
  require(http::form_fields(escaped) == http::form_fields(input));

  const std::string path = '/' + std::string(input);
  const std::optional<std::string> canonical = http::canonical_path(path);
  require(canonical.has_value() == http::percent_decode(path).has_value());
  if (!canonical) return;
  require(http::canonical_path(*canonical) == canonical);
  require(std::ranges::count(*canonical, '/') == std::ranges::count(path, '/'));
  const bool can_be_sent = !http::has_control(path) && path.find_first_of(" \t?#") == path.npos;
  require(path_as_routed(can_be_sent ? path : *canonical) == http::percent_decode(path));
}

}  // namespace netpark::fuzz
