#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "sys/socket.hpp"

namespace netpark::poll {

enum class Interest : std::uint8_t { none = 0, read = 1, write = 2, both = 3 };

struct Event {
  std::uint64_t token;
  /// An error or a hang-up sets both: the next call tells what happened.
  bool readable;
  bool writable;
  /// A hang-up, an error or urgent data.
  bool irregular;
};

/// No value waits for as long as it takes.
using Timeout = std::optional<std::chrono::nanoseconds>;

/// Tells when sockets become ready. Any thread may call it; one at a time may `wait`.
class Poller {
 public:
  /// The platform's best. Throws `std::system_error`.
  static std::unique_ptr<Poller> open();
  virtual ~Poller() = default;

  [[nodiscard]] virtual std::string_view name() const noexcept = 0;

  /// Replaces the interest `before` by `after`, and reports the socket if it is ready already.
  /// Closing the socket ends the watch. `token` is any value but the largest.
  virtual sys::Outcome<void> watch(sys::Handle socket, std::uint64_t token, Interest before,
                                   Interest after) = 0;

  /// May return early and empty. The events last until the next call.
  virtual std::span<const Event> wait(Timeout timeout) = 0;

  /// Ends the current `wait`, or else the next.
  virtual void wake() noexcept = 0;
};

}  // namespace netpark::poll
