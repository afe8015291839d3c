#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <netpark/base/error.hpp>
#include <netpark/http/client_error.hpp>
#include <netpark/http/headers.hpp>
#include <netpark/net/dial.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/task.hpp>
#include <netpark/tls/context.hpp>
#include <netpark/websocket/websocket.hpp>

namespace netpark::ws {

struct DialOptions {
  Options socket;
  /// The subprotocols to offer, the most preferred first. The server may choose none of them.
  std::vector<std::string> protocols;
  /// Such as `Origin`, `Authorization` or `Host`; none of those that make the handshake.
  http::Headers headers;
  /// For all of it: the name, the connection, TLS and the server's answer. 0 is never.
  Clock::duration handshake_timeout = std::chrono::seconds(10);
  /// Of the server's answer.
  std::size_t max_head = std::size_t{64} << 10;
  tls::ClientContext tls;
  netpark::DialOptions dial;
};

/// Opens a WebSocket to a `ws://` or `wss://` URL, which may not have a `#`, and follows no
/// redirect. Fails with an `http::ClientErrc`, with `timeout` or `cancelled`, or as `tls::dial`
/// does, and leaves no socket behind. `http::status_of` gives the status of a refusal.
Task<Result<WebSocket>> dial(std::string_view url, const DialOptions& options = {});

}  // namespace netpark::ws
