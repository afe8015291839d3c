#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <source_location>
#include <type_traits>
#include <utility>

#include <netpark/base/error.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/net/listener.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/task.hpp>
#include <netpark/sync/event.hpp>

namespace netpark {

/// What becomes of a connection past `ServeOptions::max_connections`.
enum class WhenFull : std::uint8_t {
  wait,   ///< It stays in the listener's backlog until a handler ends.
  reset,  ///< It is accepted and reset at once, so that its client can go elsewhere.
};

struct ServeOptions {
  /// The most handlers at once. 0 leaves it to the process's limit on descriptors.
  std::size_t max_connections = 0;
  WhenFull when_full = WhenFull::wait;
  /// Once no byte has moved either way for this long, and at most a quarter longer, the handler's
  /// waits end with `timeout`. 0 is never.
  Clock::duration idle_timeout = std::chrono::minutes(5);
  /// How long handlers may go on after the shutdown has begun, before they are cancelled.
  Clock::duration grace = std::chrono::seconds(5);
};

/// A handler's link to its server. Any task or thread may use it until the handler ends.
class Serving {
 public:
  Serving(const Serving&) = delete;
  Serving& operator=(const Serving&) = delete;

  /// Switches the idle timeout off for this connection, or on again, from zero.
  void set_idle_timeout_enabled(bool enabled) noexcept;

  /// Whether the shutdown has begun.
  [[nodiscard]] bool is_stopping() const noexcept;
  /// Waits for that; it can be a branch of `select`. Fails with `cancelled` or `timeout`.
  Event::WaitOperation stopping() const noexcept;

  /// Says that the handler has nothing to finish, as between requests: it is cancelled as soon as
  /// the shutdown begins, or now if it has. Unlike a `select`, this takes no room in its frame.
  void waive_grace() noexcept;
  /// Takes that back. False if it is too late, and the handler is being cancelled.
  [[nodiscard]] bool claim_grace() noexcept;

 protected:
  Serving() = default;
  ~Serving() = default;
};

namespace detail {

template <class Handler>
  requires std::invocable<Handler&, const Conn&, Serving&> || std::invocable<Handler&, const Conn&>
auto call_handler(Handler& handler, const Conn& conn, Serving& serving) {
  if constexpr (std::invocable<Handler&, const Conn&, Serving&>) {
    return handler(conn, serving);
  } else {
    return handler(conn);
  }
}

template <class Handler>
using HandlerTask = decltype(call_handler(std::declval<Handler&>(), std::declval<const Conn&>(),
                                          std::declval<Serving&>()));

/// Compiled for `Task<>` and `Task<Result<void>>`.
template <class HandlerTask>
Task<Result<void>> run_server(Listener listener,
                              std::function<HandlerTask(const Conn&, Serving&)> handler,
                              ServeOptions options, std::source_location site);

}  // namespace detail

/// Takes a `Conn`, and a `Serving&` if it likes, and gives a `Task<>` or a `Task<Result<void>>`.
template <class Handler>
concept ConnHandler = std::same_as<detail::HandlerTask<Handler>, Task<>> ||
                      std::same_as<detail::HandlerTask<Handler>, Task<Result<void>>>;

/// Runs `handler` as a task for each connection. One that fails or throws ends only its own; a
/// throw is logged. The handlers are joined on every way out, so they may borrow the caller's
/// locals, and a lambda's captures last.
///
/// Closing the listener, or cancelling this, begins the shutdown: the listener is closed, the
/// handlers get `grace` to end, and those that are left are cancelled. It then succeeds if the
/// listener was closed, and fails with `cancelled` or `timeout` if it was interrupted.
template <ConnHandler Handler>
Task<Result<void>> serve(Listener listener, Handler handler, ServeOptions options = {},
                         std::source_location site = std::source_location::current()) {
  const auto call = [&handler](const Conn& conn, Serving& serving) {
    return detail::call_handler(handler, conn, serving);
  };
  co_return co_await detail::run_server<detail::HandlerTask<Handler>>(std::move(listener), call,
                                                                      options, site);
}

}  // namespace netpark
