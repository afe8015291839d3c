#pragma once

// Timeouts that count from the last byte that moved, so that a slow peer is not taken for a dead
// one.

#include <cstdint>
#include <span>
#include <utility>

#include <netpark/base/bytes.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/runtime/cancellation.hpp>
#include <netpark/runtime/task.hpp>

#include "io/stream.hpp"

namespace netpark::http {

/// An option's timeout, where 0 is never.
inline Deadline deadline_after(Clock::duration timeout) noexcept {
  return timeout > Clock::duration::zero() ? Deadline(timeout) : Deadline();
}

/// Awaits `attempt(done)` again after each timeout, until no byte has moved for `timeout`. `done`
/// is how many bytes the earlier attempts wrote. It leaves that direction with no deadline.
template <class Attempt, class Outcome = netpark::detail::ValueOf<
                             decltype(std::declval<Attempt&>()(std::uint64_t{0}))>>
Task<Outcome> patiently(const Conn& conn, poll::Direction direction, Clock::duration timeout,
                        Attempt attempt) {
  constexpr int looks = 4;
  netpark::detail::Stream& stream = *netpark::detail::stream_of(conn);
  std::uint64_t done = 0;
  std::uint32_t progress = stream.progress();
  for (int quiet = 0;;) {
    stream.set_deadline(direction, deadline_after(timeout / looks).time());
    Outcome outcome = co_await attempt(done);
    stream.set_deadline(direction, Deadline().time());
    if (outcome || outcome.error() != Errc::timeout || !check_cancellation()) co_return outcome;
    done += outcome.error().transferred();
    const std::uint32_t before = std::exchange(progress, stream.progress());
    quiet = progress == before ? quiet + 1 : 0;
    if (quiet == looks) co_return outcome;
  }
}

/// Queues a small message if there is room. Otherwise `send` has to be awaited.
[[nodiscard]] bool try_send(const Conn& conn, std::span<const Bytes> pieces) noexcept;
/// Hands over the pieces, or with none, waits for the outbox.
Task<Result<void>> send(const Conn& conn, std::span<const Bytes> pieces, Clock::duration timeout);

}  // namespace netpark::http
