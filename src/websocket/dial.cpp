#include <netpark/websocket/dial.hpp>

#include <algorithm>
#include <array>
#include <expected>
#include <optional>
#include <utility>

#include <netpark/runtime/cancellation.hpp>

#include "http/client_error.hpp"
#include "http/client_wire.hpp"
#include "http/header_lines.hpp"
#include "http/patience.hpp"
#include "http/syntax.hpp"
#include "websocket/crypto.hpp"
#include "websocket/deflate_offers.hpp"
#include "websocket/fields.hpp"
#include "websocket/session.hpp"

namespace netpark::ws {
namespace {

using http::ClientErrc;
using http::fault;
using http::Headers;

constexpr const char* handshake_with = "WebSocket handshake with";

constexpr std::array<std::string_view, 8> reserved_fields = {
    "Upgrade", "Connection",  "Content-Length", "Transfer-Encoding",
    key_field, version_field, protocol_field,   extensions_field};

/// The fields that make a request a handshake.
std::expected<Headers, std::error_code> make_offer(const DialOptions& options,
                                                   std::string_view key) {
  const auto is_given = [&options](std::string_view name) {
    return options.headers.get(name).has_value();
  };
  if (std::ranges::any_of(reserved_fields, is_given) || !http::has_valid_host(options.headers)) {
    return fault(ClientErrc::invalid_header);
  }
  std::string protocols;
  for (const std::string& name : options.protocols) {
    if (!http::is_token(name) || std::ranges::count(options.protocols, name) > 1) {
      return fault(ClientErrc::invalid_protocols);
    }
    protocols += protocols.empty() ? name : ", " + name;
  }
  Headers offer = {{"Upgrade", "websocket"},
                   {"Connection", "Upgrade"},
                   {key_field, key},
                   {version_field, spoken_version}};
  if (!protocols.empty()) offer.add(protocol_field, protocols);
  if (options.socket.compression) offer.add(extensions_field, deflate_offer);
  return offer;
}

/// All the values of that name as one list, so that a field that is repeated matches nothing.
std::optional<std::string> combined(const Headers& headers, std::string_view name) {
  std::optional<std::string> list;
  for (const http::Header& header : headers) {
    if (!http::equals_ignoring_case(header.name, name)) continue;
    list = (list ? *list + ',' : std::string()).append(header.value);
  }
  return list;
}

/// The checks of RFC 6455, section 4.1, and of RFC 7692, section 5.
std::expected<detail::Agreement, std::error_code> judge(const http::ReceivedHead& answer,
                                                        const DialOptions& options,
                                                        std::string_view key) {
  const auto& [head, headers] = answer;
  if (head.status != 101) return std::unexpected(http::refusal_with(head.status));
  if (head.version < 11 ||
      !http::equals_ignoring_case(combined(headers, "Upgrade").value_or(""), "websocket") ||
      !headers.lists("Connection", "upgrade") ||
      combined(headers, accept_field) != accept_for(key)) {
    return fault(ClientErrc::invalid_upgrade);
  }

  detail::Agreement agreement{.options = options.socket};
  if (headers.get(extensions_field)) {
    const std::optional extensions = extensions_in(headers);
    const auto window_bits = extensions ? read_deflate_answer(*extensions) : std::nullopt;
    if (!options.socket.compression || !window_bits) return fault(ClientErrc::unexpected_extension);
    agreement.window_bits = *window_bits;
  }
  if (const std::optional<std::string> protocol = combined(headers, protocol_field)) {
    if (std::ranges::count(options.protocols, *protocol) == 0) {
      return fault(ClientErrc::unexpected_protocol);
    }
    agreement.protocol = *protocol;
  }
  return agreement;
}

Task<Result<WebSocket>> shake_hands(const http::Url& url, const DialOptions& options) {
  const auto failure = [&url](std::error_code cause) {
    return http::failure_at(url.origin, handshake_with, cause);
  };
  const std::string key = random_key();
  const auto offer = make_offer(options, key);
  if (!offer) co_return failure(offer.error());

  const Result<Conn> conn = co_await http::connect_to(url.origin, options.tls, options.dial);
  if (!conn) co_return std::unexpected(conn.error());
  // If this fails, so does the read, unless the server has said why it left.
  (void)conn->try_write(
      http::encode_request_head("GET", url, options.headers, http::HeaderLines::of(*offer)));

  // Frames that came with the head stay in the connection's inbox, where the session finds them.
  const auto answer = co_await http::read_response_head(*conn, options.max_head);
  if (!answer) co_return failure(answer.error());
  const auto agreement = judge(*answer, options, key);
  if (!agreement) co_return failure(agreement.error());
  co_return Session::open(*conn, Session::Role::client, *agreement);
}

Task<Result<WebSocket>> dial_in_time(std::expected<http::Url, std::error_code> url,
                                     DialOptions options) {
  if (!url) co_return std::unexpected(Error(url.error(), "dial WebSocket"));
  co_return co_await with_deadline(http::deadline_after(options.handshake_timeout),
                                   shake_hands(*url, options));
}

}  // namespace

Task<Result<WebSocket>> dial(std::string_view url, const DialOptions& options) {
  // RFC 6455, section 3, has no fragments. Dropping one would cut a query that meant `%23`.
  return dial_in_time(url.contains('#') ? fault(ClientErrc::invalid_url)
                                        : http::Url::parse(url, http::Url::Family::websocket),
                      options);
}

}  // namespace netpark::ws
