#pragma once

// What poll(2) and WSAPoll have in common.

#include <cstddef>
#include <span>

#include "sys/native.hpp"

namespace netpark::sys {

/// The event for bytes that a plain receive can take. Winsock's `POLLIN` includes urgent ones.
extern const short input_event;

/// Whether it is open, and of a kind that `poll` takes.
bool can_poll(Handle handle) noexcept;

/// How many have events, which is none after a signal. A limit of -1 is for ever.
Outcome<std::size_t> poll(std::span<pollfd> sockets, int milliseconds) noexcept;

/// A handle that any thread can make readable.
class Doorbell {
 public:
  /// Throws `std::system_error`.
  Doorbell();

  [[nodiscard]] Handle handle() const noexcept { return reader_.get(); }
  void ring() noexcept;
  void silence() noexcept;

 private:
  OwnedHandle reader_;
  OwnedHandle writer_;
};

}  // namespace netpark::sys
