#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/detail/timer.hpp>

namespace netpark::detail {

/// A hierarchical timing wheel, exact to the nanosecond, with constant-time insertion and removal.
/// It is not thread-safe.
///
/// Times are read as base-64 numbers. A timer sits on the level of the highest digit in which its
/// expiry differs from `elapsed_`, in the slot of that digit. Each slot remembers its earliest
/// expiry, so the wheel has no tick: it jumps straight there, and spreads that slot's other timers
/// over the lower levels. A slot can hold a million, so that is done in steps.
class TimerWheel {
 public:
  void insert(Timer& timer) noexcept;
  void remove(Timer& timer) noexcept;

  /// Never later than the earliest expiry; it can be earlier once a timer has been removed.
  [[nodiscard]] Clock::time_point next_expiry() const noexcept;

  /// Removes a timer whose expiry is not after `now`, if there is one. They come in order of
  /// expiry, and equal ones in order of insertion, but for any that were inserted already due.
  /// After a step of spreading, it may give none while `next_expiry` is still not after `now`.
  Timer* pop_expired(Clock::time_point now) noexcept;

  /// Lets an empty wheel be used with another clock.
  void rewind() noexcept { elapsed_ = {}; }

 private:
  static constexpr unsigned digit_bits = 6;
  static constexpr std::size_t slots_per_level = std::size_t{1} << digit_bits;
  static constexpr std::size_t levels = 11;
  static constexpr std::int64_t usual_step = 1024;  // In timers.
  /// Well above the cost of spreading one, so that a step cannot earn a longer one by itself.
  static constexpr Clock::duration wait_to_earn_one = std::chrono::nanoseconds(500);

  struct Slot {
    List<Timer> timers;
    Clock::time_point earliest;
  };
  struct Position {
    unsigned level;
    unsigned digit;
  };

  void place(Timer& timer) noexcept;
  /// Moves the first slot's timers to `spreading_`, which is empty, if its time has come.
  bool open_due_slot(Clock::time_point now) noexcept;
  [[nodiscard]] Position position_of(Clock::time_point expiry) const noexcept;
  [[nodiscard]] Position first_occupied() const noexcept;
  void mark_empty(Position position) noexcept;

  Clock::time_point elapsed_;
  Clock::time_point last_step_;
  List<Timer> due_;        // Those whose expiry is not after `elapsed_`.
  List<Timer> spreading_;  // Those that have yet to be placed, which is in order of insertion.
  std::uint32_t occupied_levels_ = 0;
  std::array<std::uint64_t, levels> occupied_slots_{};
  std::array<std::array<Slot, slots_per_level>, levels> slots_;
};

}  // namespace netpark::detail
