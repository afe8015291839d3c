#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <netpark/base/error.hpp>

namespace netpark {

/// Tells when non-blocking sockets become ready. Each worker has one; use one directly for an event
/// loop of your own. Any thread may call any method, and one at a time may `wait`.
///
/// After an event, read, write or accept until the call would block. A loop that does so works on
/// every poller, whether it reports a change once (edge-triggered) or for as long as it lasts.
class Poller {
 public:
  enum class Interest : std::uint8_t { none = 0, read = 1, write = 2, both = 3 };

  struct Event {
    std::uint64_t token;
    /// An error or a hang-up sets both: the next call tells what happened.
    bool readable;
    bool writable;
    /// There may be a hang-up, an error or urgent data: no event need follow a short read that left
    /// something.
    bool irregular;
    /// An `add` or `modify` that was put off has failed, and the socket is no longer watched. It
    /// sets the other three. Calling `add` again either works or tells why not.
    bool dropped = false;
  };

  /// No value waits for as long as it takes.
  using Timeout = std::optional<std::chrono::nanoseconds>;

  /// Those that this build has, the default first.
  static std::vector<std::string_view> names();
  /// With no name, it opens the one in `NETPARK_POLLER`, or else the default. Throws
  /// `std::invalid_argument`, with the list, for an unknown name, and `std::system_error`.
  static std::unique_ptr<Poller> open(std::string_view name = {});

  Poller(const Poller&) = delete;
  Poller& operator=(const Poller&) = delete;
  virtual ~Poller() = default;

  [[nodiscard]] virtual std::string_view name() const noexcept = 0;
  [[nodiscard]] virtual bool is_edge_triggered() const noexcept = 0;

  /// Starts to watch a socket, and reports it if it is ready already. `token` is any value but the
  /// largest, and `interest` is not `none`. A poller may put the change off until the next `wait`.
  virtual Result<void> add(std::intptr_t socket, std::uint64_t token, Interest interest) = 0;
  /// The same, for a socket that is watched already.
  virtual Result<void> modify(std::intptr_t socket, std::uint64_t token, Interest interest) = 0;
  /// Call it before closing the socket. A `wait` that is under way may still report it.
  virtual void remove(std::intptr_t socket) noexcept = 0;
  /// A cheaper `remove`, for a socket that has no duplicate: it may be reported until it is closed.
  virtual void forget(std::intptr_t socket) noexcept { remove(socket); }

  /// May return early and empty, or leave events for the next call. The events last until the next
  /// call. Throws `std::system_error`.
  virtual std::span<const Event> wait(Timeout timeout) = 0;
  /// Ends the current `wait`, or else the next.
  virtual void wake() noexcept = 0;

 protected:
  Poller() = default;
};

}  // namespace netpark
