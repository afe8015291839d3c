#include <netpark/net/server.hpp>

#include <exception>
#include <memory>
#include <string>
#include <utility>

#include <netpark/base/log.hpp>
#include <netpark/runtime/cancellation.hpp>
#include <netpark/runtime/sleep.hpp>
#include <netpark/sync/group.hpp>

#include "base/rate_limit.hpp"
#include "net/handlers.hpp"

namespace netpark::detail {
namespace {

/// No event says that a listener was closed, except to one who is accepting.
constexpr std::chrono::milliseconds check_for_closing_while_full{250};

class Server {
 public:
  using MakeRecord = std::function<std::unique_ptr<HandlerRecord>(Handlers&, const Conn&)>;

  Server(Listener listener, MakeRecord make_record, const ServeOptions& options)
      : listener_(std::move(listener)), make_record_(std::move(make_record)), options_(options) {}

  Task<Result<void>> run() {
    Outcome<Result<void>> outcome;
    try {
      outcome.value = co_await while_sweeping(accept_all());
    } catch (...) {
      outcome.exception = std::current_exception();
    }
    listener_.close();

    const DeadlineScope shield({}, true);
    try {
      const Deadline end_of_grace(options_.grace);
      co_await handlers_.announce_stop();
      (void)co_await with_deadline(end_of_grace, while_sweeping(wait_for_handlers()));
    } catch (...) {
      if (!outcome.exception) outcome.exception = std::current_exception();
    }
    // The handlers refer to this object, so nothing here may throw or be cut short.
    for (handlers_.begin_tour(); handlers_.continue_tour(&HandlerRecord::cancel);) {
      (void)co_await yield();
    }
    while (!handlers_.has_fewer_than(1)) (void)co_await handlers_.thinned_out();
    co_return outcome.take();
  }

 private:
  Task<Result<void>> accept_all() {
    for (;;) {
      if (options_.when_full == WhenFull::wait && is_full()) {
        (void)co_await with_timeout(check_for_closing_while_full, handlers_.thinned_out());
        // Otherwise `accept` fails, and says why.
        if (check_cancellation() && listener_.native_handle() != -1) continue;
      }
      Result<Conn> conn = co_await listener_.accept();
      if (!conn && conn.error() == Errc::closed) co_return {};
      if (!conn) co_return std::unexpected(std::move(conn.error()));
      is_full() ? conn->abort() : start_handler(*conn);
    }
  }

  bool is_full() {
    const std::size_t limit = options_.max_connections;
    if (limit == 0 || handlers_.has_fewer_than(limit)) return false;
    if (complaints_.allow()) {
      log(LogLevel::warning, "the server on " + listener_.address().to_string() +
                                 " is at its limit of connections, " + std::to_string(limit));
    }
    return true;
  }

  void start_handler(const Conn& conn) {
    try {
      handlers_.start(make_record_(handlers_, conn));
    } catch (...) {  // A handler that is not itself a coroutine runs here, up to making its task.
      log_throw(conn.remote_address(), std::current_exception());
      conn.close();
    }
  }

  Task<Result<void>> wait_for_handlers() {
    if (handlers_.has_fewer_than(1)) co_return {};
    co_return co_await handlers_.thinned_out();
  }

  Task<Result<void>> while_sweeping(Task<Result<void>> work) {
    return with_group([this, work = std::move(work)](Group& group) mutable -> Task<Result<void>> {
      if (options_.idle_timeout > Clock::duration::zero()) group.go(sweep());
      Result<void> outcome = co_await work;
      if (outcome) group.cancel();
      co_return outcome;
    });
  }

  /// It sleeps between tours, so that however long they take, no connection times out early.
  Task<> sweep() {
    const Clock::duration pause =
        ((options_.idle_timeout - Clock::duration(1)) / HandlerRecord::sweeps_per_timeout) +
        Clock::duration(1);
    while (co_await handlers_.occupied()) {
      if (!co_await sleep(pause)) co_return;
      for (handlers_.begin_tour(); handlers_.continue_tour(&HandlerRecord::time_out_if_idle);) {
        if (!co_await yield()) co_return;
      }
    }
  }

  const Listener listener_;
  const MakeRecord make_record_;
  const ServeOptions options_;
  Handlers handlers_;
  RateLimit complaints_{std::chrono::seconds(10)};
};

}  // namespace

template <class HandlerTask>
Task<Result<void>> run_server(Listener listener,
                              std::function<HandlerTask(const Conn&, Serving&)> handler,
                              ServeOptions options, std::source_location site) {
  const auto make_record = [&handler, site](Handlers& owner, const Conn& conn) {
    auto record = std::make_unique<TypedRecord<ValueOf<HandlerTask>>>(owner, conn);
    record->adopt(handler(record->conn(), *record), site);
    return record;
  };
  Server server(std::move(listener), make_record, options);
  co_return co_await server.run();
}

template Task<Result<void>> run_server(Listener, std::function<Task<>(const Conn&, Serving&)>,
                                       ServeOptions, std::source_location);
template Task<Result<void>> run_server(Listener,
                                       std::function<Task<Result<void>>(const Conn&, Serving&)>,
                                       ServeOptions, std::source_location);

}  // namespace netpark::detail
