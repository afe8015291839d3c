#include "runtime/timer_wheel.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

namespace netpark::detail {
namespace {

std::uint64_t digits_of(Clock::time_point time) noexcept {
  return static_cast<std::uint64_t>(time.time_since_epoch().count());
}

}  // namespace

void TimerWheel::insert(Timer& timer) noexcept {
  // It must not pass an equal one that is still being spread.
  if (!spreading_.empty()) [[unlikely]]
    return spreading_.push_back(timer);
  place(timer);
}

void TimerWheel::place(Timer& timer) noexcept {
  if (timer.expiry() <= elapsed_) {
    due_.push_back(timer);
    return;
  }
  const auto [level, digit] = position_of(timer.expiry());
  Slot& slot = slots_[level][digit];
  slot.earliest = slot.timers.empty() ? timer.expiry() : std::min(slot.earliest, timer.expiry());
  slot.timers.push_back(timer);
  occupied_slots_[level] |= std::uint64_t{1} << digit;
  occupied_levels_ |= 1U << level;
}

void TimerWheel::remove(Timer& timer) noexcept {
  // A list is changed only if it loses its first, so any other can leave by way of any list.
  if (&timer == spreading_.front()) [[unlikely]]
    return spreading_.remove(timer);
  if (timer.expiry() <= elapsed_) {
    due_.remove(timer);
    return;
  }
  const Position position = position_of(timer.expiry());
  List<Timer>& timers = slots_[position.level][position.digit].timers;
  timers.remove(timer);
  if (timers.empty()) mark_empty(position);
}

Clock::time_point TimerWheel::next_expiry() const noexcept {
  if (!due_.empty() || !spreading_.empty()) return {};
  if (occupied_levels_ == 0) return Clock::time_point::max();
  const auto [level, digit] = first_occupied();
  return slots_[level][digit].earliest;
}

Timer* TimerWheel::pop_expired(Clock::time_point now) noexcept {
  // After a long turn the step is longer too, or all timers would be late by a great many turns.
  const auto earned = spreading_.empty() ? 0 : (now - last_step_) / wait_to_earn_one;
  const auto most = std::max<std::int64_t>(usual_step, earned);
  last_step_ = now;
  for (std::int64_t spread = 0; due_.empty() && spread < most;) {
    if (spreading_.empty() && !open_due_slot(now)) break;
    for (; spread < most && !spreading_.empty(); ++spread) {
      place(*spreading_.pop_front());
    }
  }
  return due_.pop_front();
}

bool TimerWheel::open_due_slot(Clock::time_point now) noexcept {
  if (occupied_levels_ == 0) return false;
  const Position first = first_occupied();
  Slot& slot = slots_[first.level][first.digit];
  if (slot.earliest > now) return false;
  elapsed_ = slot.earliest;
  mark_empty(first);
  std::construct_at(&spreading_, std::move(slot.timers));
  return true;
}

TimerWheel::Position TimerWheel::position_of(Clock::time_point expiry) const noexcept {
  const auto width = static_cast<unsigned>(std::bit_width(digits_of(expiry) ^ digits_of(elapsed_)));
  const unsigned level = (width - 1) / digit_bits;
  return {level,
          static_cast<unsigned>((digits_of(expiry) >> (level * digit_bits)) % slots_per_level)};
}

TimerWheel::Position TimerWheel::first_occupied() const noexcept {
  const auto level = static_cast<unsigned>(std::countr_zero(occupied_levels_));
  return {level, static_cast<unsigned>(std::countr_zero(occupied_slots_[level]))};
}

void TimerWheel::mark_empty(Position position) noexcept {
  occupied_slots_[position.level] &= ~(std::uint64_t{1} << position.digit);
  if (occupied_slots_[position.level] == 0) occupied_levels_ &= ~(1U << position.level);
}

}  // namespace netpark::detail
