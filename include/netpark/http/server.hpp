#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <netpark/base/error.hpp>
#include <netpark/http/handler.hpp>
#include <netpark/net/listener.hpp>
#include <netpark/net/server.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/task.hpp>
#include <netpark/tls.hpp>

namespace netpark::http {

/// A timeout of 0 is never.
struct ServerOptions {
  /// The request line and the headers. Past it, the answer is 414 or 431.
  std::size_t max_head = std::size_t{64} << 10;
  /// Past it, the answer is 413. `Request::set_body_limit` changes it for one request.
  std::uint64_t max_body = std::uint64_t{16} << 20;

  /// For a whole head, from its first byte, or from the start of the connection.
  Clock::duration header_timeout = std::chrono::seconds(10);
  /// How long a body may stop coming.
  Clock::duration body_timeout = std::chrono::seconds(30);
  /// How long a client may stop taking a response.
  Clock::duration write_timeout = std::chrono::seconds(60);
  /// Between two requests.
  Clock::duration idle_timeout = std::chrono::seconds(75);
  /// Once a client has half-closed, or gone, how long its handler may go on without sending.
  Clock::duration half_close_timeout = std::chrono::seconds(10);
  /// How long requests that are under way may take, once the server stops.
  Clock::duration grace = std::chrono::seconds(5);

  /// As in `ServeOptions`.
  std::size_t max_connections = 0;
  WhenFull when_full = WhenFull::wait;

  std::optional<tls::ServerContext> tls;
};

/// Serves HTTP/1.1, and stops, as `netpark::serve` does: connections between requests close at
/// once, and the others after their response. A handler that throws gives a 500 and a line in the
/// log. One whose client resets the connection is cancelled.
Task<Result<void>> serve(Listener listener, Handler handler, ServerOptions options = {});

}  // namespace netpark::http
