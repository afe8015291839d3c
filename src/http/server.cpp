#include <netpark/http/server.hpp>

#include <optional>
#include <utility>
#include <variant>

#include "http/exchange.hpp"
#include "http/head.hpp"
#include "http/patience.hpp"

namespace netpark::http {
namespace {

using Next = Exchange::Next;

/// All that one connection needs of its server.
struct Site {
  Handler handler;
  ServerOptions options;
};

/// Reads a head within its timeout. A head that arrives in one piece needs no timer, and no call
/// to this.
Task<Result<Buffer>> read_slow_head(const Conn& conn, const ServerOptions& options) {
  conn.set_read_deadline(deadline_after(options.header_timeout));
  Result<Buffer> head = co_await conn.read_frame(HeadFraming(options.max_head, true));
  conn.set_read_deadline({});
  co_return head;
}

Task<Next> refuse_unframed(Exchange& exchange, const Error& error) {
  if (!netpark::detail::stream_of(exchange.conn())->has_buffered_input()) co_return Next::close;
  const Result<Buffer> bytes = co_await exchange.conn().read();
  co_return bytes ? exchange.refuse_unframed(error, bytes->view()) : Next::close;
}

Task<> end_connection(const Conn& conn, Next how, const ServerOptions& options) {
  if (how == Next::reset) co_return conn.abort();
  if (how == Next::drain_and_close) (void)conn.close_write();
  // A close gives the outbox only a few seconds, which a slow client may need more than.
  if (conn.queued_bytes() != 0) {
    const Result<void> flushed = co_await send(conn, {}, options.write_timeout);
    if (!flushed && check_cancellation()) co_return conn.abort();
  }
  if (how == Next::drain_and_close) (void)co_await conn.finish();
  conn.close();
}

/// Uses up the head that has been read, or if that is gone, takes a pipelined one.
std::optional<int> accept_next(Exchange& exchange, Buffer& head) {
  return head.empty() ? exchange.accept_buffered() : exchange.accept(std::exchange(head, {}));
}

/// False if the server has stopped, and it is too late.
bool begin_work(Serving& serving) noexcept {
  serving.set_idle_timeout_enabled(false);
  return serving.claim_grace();
}

void end_work(Serving& serving) noexcept {
  serving.set_idle_timeout_enabled(true);
  serving.waive_grace();
}

Task<> serve_connection(Conn conn, Serving& serving, const Site& site) {
  const ServerOptions& options = site.options;
  serving.waive_grace();
  if (options.tls) {
    Result<Conn> secured = co_await tls::accept(conn, *options.tls);
    if (!secured) co_return;
    conn = std::move(*secured);
  }
  Result<Buffer> head = co_await read_slow_head(conn, options);
  Next next = begin_work(serving) ? Next::request : Next::close;
  while (next == Next::request) {
    if (Exchange exchange(conn, serving, options); !head) {
      next = co_await refuse_unframed(exchange, head.error());
    } else if (const std::optional<int> fault = accept_next(exchange, *head)) {
      auto answered = *fault == 0 ? exchange.answer(site.handler) : exchange.refuse(*fault);
      Task<Next>* rest = std::get_if<Task<Next>>(&answered);
      next = rest != nullptr ? co_await *rest : std::get<Next>(answered);
      if (next == Next::successor) {
        serving.waive_grace();
        co_return co_await netpark::detail::FollowWith(exchange.start_successor());
      }
      // A request that is there already leaves the connection no time to be idle.
      if (netpark::detail::stream_of(conn)->has_buffered_input()) continue;
    }
    if (next != Next::request) break;

    end_work(serving);
    head = co_await conn.read_frame(HeadFraming(options.max_head, false));
    if (!head && head.error() == Errc::unexpected_eof)
      head = co_await read_slow_head(conn, options);
    if (!begin_work(serving)) next = Next::close;
  }
  co_await end_connection(conn, next, options);
}

}  // namespace

Task<Result<void>> serve(Listener listener, Handler handler, ServerOptions options) {
  const ServeOptions serve_options{.max_connections = options.max_connections,
                                   .when_full = options.when_full,
                                   .idle_timeout = options.idle_timeout,
                                   .grace = options.grace};
  const Site site{std::move(handler), std::move(options)};
  const auto start = [&site](const Conn& conn, Serving& serving) {
    return serve_connection(conn, serving, site);
  };
  co_return co_await netpark::serve(std::move(listener), start, serve_options);
}

}  // namespace netpark::http
