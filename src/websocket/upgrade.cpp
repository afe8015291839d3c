#include <netpark/websocket/upgrade.hpp>

#include <algorithm>
#include <chrono>

#include <netpark/runtime/cancellation.hpp>

#include "http/patience.hpp"
#include "http/syntax.hpp"
#include "websocket/crypto.hpp"
#include "websocket/deflate_offers.hpp"
#include "websocket/fields.hpp"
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

/// Empty unless there is exactly one.
std::string_view sole_value(const http::Headers& headers, std::string_view name) {
  const std::vector values = headers.items(name);
  return values.size() == 1 ? values.front() : std::string_view();
}

std::unexpected<Response> refusal(int status, std::string_view why) {
  Response response = Response::text(why, status);
  if (status == 405) response.headers().add("Allow", "GET");
  if (status == 426) {
    response.headers().add("Upgrade", "websocket");
    response.headers().add(version_field, spoken_version);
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
  if (sole_value(headers, version_field) != spoken_version) {
    return refusal(426, "Only WebSocket version 13 is spoken.\n");
  }
  const std::string_view key = sole_value(headers, key_field);
  if (!is_key(key)) return refusal(400, "Sec-WebSocket-Key is missing or malformed.\n");
  const std::vector protocols = headers.items(protocol_field);
  if (!std::ranges::all_of(protocols, http::is_token)) {
    return refusal(400, "Sec-WebSocket-Protocol is malformed.\n");
  }
  const std::optional extensions = extensions_in(headers);
  if (!extensions) return refusal(400, "Sec-WebSocket-Extensions is malformed.\n");
  if (!may_connect(request, options)) return refusal(403, "This Origin is not allowed.\n");

  Acceptance accepted{.agreement = {.options = options.socket},
                      .headers = {{"Upgrade", "websocket"}, {accept_field, accept_for(key)}}};
  // Unlike other tokens, these are compared with their case.
  const auto protocol = std::ranges::find_first_of(options.protocols, protocols);
  if (protocol != options.protocols.end()) {
    accepted.agreement.protocol = *protocol;
    accepted.headers.add(protocol_field, *protocol);
  }
  if (const auto deflate =
          options.socket.compression ? answer_deflate_offers(*extensions) : std::nullopt) {
    accepted.agreement.window_bits = deflate->window_bits;
    accepted.headers.add(extensions_field, deflate->extension);
  }
  return accepted;
}

WebSocket open_as_server(const Conn& conn, const Agreement& agreement) {
  return Session::open(conn, Session::Role::server, agreement);
}

Task<> end_session(WebSocket socket, std::exception_ptr thrown) {
  // A close would give the last messages only a few seconds, however steadily the peer takes them.
  if (const Conn& conn = socket.conn(); conn.queued_bytes() != 0) {
    const Result<void> flushed = co_await http::send(conn, {}, Session::of(conn)->write_timeout());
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
