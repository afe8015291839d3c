#include <netpark/websocket/upgrade.hpp>

#include <algorithm>
#include <chrono>

#include <netpark/runtime/cancellation.hpp>

#include "http/patience.hpp"
#include "http/syntax.hpp"
#include "websocket/crypto.hpp"
#include "websocket/deflate.hpp"
#include "websocket/session.hpp"

namespace netpark::ws::detail {
namespace {

using http::equals_ignoring_case;
using http::Response;

/// How long a server that is stopping waits for a peer's close frame.
constexpr std::chrono::seconds time_to_go_away{1};

std::string_view without_default_port(std::string_view host) noexcept {
  return host.ends_with(":80") || host.ends_with(":443") ? host.substr(0, host.rfind(':')) : host;
}

/// The scheme does not count, since a proxy in front may have ended TLS.
bool is_own_origin(std::string_view origin, std::string_view host) noexcept {
  const std::size_t start = origin.find("://");
  return start != std::string_view::npos && !host.empty() &&
         equals_ignoring_case(without_default_port(origin.substr(start + 3)),
                              without_default_port(host));
}

bool may_connect(const http::Request& request, const UpgradeOptions& options) {
  return std::ranges::all_of(request.headers(), [&](const http::Header& header) {
    if (!equals_ignoring_case(header.name, "Origin")) return true;
    return is_own_origin(header.value, request.host()) ||
           std::ranges::any_of(options.allowed_origins, [&header](std::string_view allowed) {
             // It has one when it is copied from a browser.
             if (allowed.ends_with('/')) allowed.remove_suffix(1);
             return allowed == "*" || equals_ignoring_case(allowed, header.value);
           });
  });
}

/// Unlike other tokens, subprotocols are compared with their case.
bool offers(const http::Headers& headers, std::string_view protocol) {
  for (const http::Header& header : headers) {
    if (!equals_ignoring_case(header.name, "Sec-WebSocket-Protocol")) continue;
    for (std::string_view list = header.value; !list.empty();) {
      if (http::trimmed(http::take_item(list, ',')) == protocol) return true;
    }
  }
  return false;
}

std::unexpected<Response> refusal(int status, std::string_view why) {
  Response response = Response::text(why, status);
  if (status == 405) response.headers().add("Allow", "GET");
  if (status == 426) {
    response.headers().add("Upgrade", "websocket");
    response.headers().add("Sec-WebSocket-Version", "13");
  }
  return std::unexpected(std::move(response));
}

}  // namespace

std::expected<Acceptance, Response> negotiate(const http::Request& request,
                                              const UpgradeOptions& options) {
  const http::Headers& headers = request.headers();
  if (request.method() != "GET") return refusal(405, "A WebSocket starts with GET.\n");
  if (request.version() < 11 || !headers.lists("Upgrade", "websocket") ||
      !headers.lists("Connection", "upgrade")) {
    return refusal(
        426, "This is a WebSocket. A proxy must pass on Upgrade and Connection, in HTTP/1.1.\n");
  }
  if (headers.get("Sec-WebSocket-Version") != "13") {
    return refusal(426, "Only WebSocket version 13 is spoken.\n");
  }
  const std::string_view key = headers.get("Sec-WebSocket-Key").value_or("");
  if (!is_key(key)) return refusal(400, "Sec-WebSocket-Key is missing or malformed.\n");
  if (!may_connect(request, options)) return refusal(403, "This Origin is not allowed.\n");

  Acceptance accepted{
      .agreement = {.options = options.socket},
      .headers = {{"Upgrade", "websocket"}, {"Sec-WebSocket-Accept", accept_for(key)}}};
  const auto protocol = std::ranges::find_if(
      options.protocols, [&headers](const std::string& name) { return offers(headers, name); });
  if (protocol != options.protocols.end()) {
    accepted.agreement.protocol = *protocol;
    accepted.headers.add("Sec-WebSocket-Protocol", *protocol);
  }
  if (const auto deflate =
          options.socket.compression ? answer_deflate_offers(headers) : std::nullopt) {
    accepted.agreement.window_bits = deflate->window_bits;
    accepted.headers.add("Sec-WebSocket-Extensions", deflate->extension);
  }
  return accepted;
}

WebSocket open_as_server(const Conn& conn, const Agreement& agreement) {
  return Session::open(conn, Session::Role::server, agreement);
}

Task<> end_session(WebSocket socket, std::exception_ptr thrown) {
  // A close would give the last messages only a few seconds, however steadily the peer takes them.
  if (const Conn& conn = socket.conn(); conn.queued_bytes() != 0) {
    const Session& session = Session::of(*netpark::detail::stream_of(conn));
    const Result<void> flushed = co_await http::send(conn, {}, session.write_timeout());
    if (!flushed && flushed.error() == Errc::timeout && check_cancellation()) conn.abort();
  }
  if (!check_cancellation()) {
    (void)co_await shielded(time_to_go_away, socket.close(going_away));
  } else {
    (void)co_await socket.close(thrown ? internal_error : normal_closure);
  }
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace netpark::ws::detail
