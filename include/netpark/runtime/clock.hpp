#pragma once

#include <chrono>
#include <optional>
#include <ratio>
#include <type_traits>
#include <utility>

namespace netpark {

/// `std::chrono::steady_clock`, except in the tasks of a runtime that has a virtual clock.
struct Clock {
  using rep = std::chrono::steady_clock::rep;
  using period = std::chrono::steady_clock::period;
  using duration = std::chrono::steady_clock::duration;
  using time_point = std::chrono::steady_clock::time_point;
  static constexpr bool is_steady = true;

  static time_point now() noexcept;
};

namespace detail {

/// `span` in the clock's unit, rounded up, and clamped between zero and the largest there is. The
/// largest of any type stays the largest.
template <class Rep, class Period>
constexpr Clock::duration saturate(std::chrono::duration<Rep, Period> span) noexcept {
  constexpr auto largest = Clock::duration::max();
  if (!(span > span.zero())) return Clock::duration::zero();
  if (span >= span.max()) return largest;
  if constexpr (std::is_integral_v<Rep> && std::ratio_divide<Period, Clock::period>::den == 1) {
    constexpr auto limit = largest.count() / std::ratio_divide<Period, Clock::period>::num;
    return std::cmp_less(span.count(), limit) ? std::chrono::duration_cast<Clock::duration>(span)
                                              : largest;
  } else {
    const std::chrono::duration<long double, Clock::period> exact = span;
    return exact < largest * 0.99L ? std::chrono::ceil<Clock::duration>(exact) : largest;
  }
}

}  // namespace detail

/// A point in time, given as a time or as a duration from now, in any unit. A time in the past is
/// now. One too far off to represent is never, as are `{}` and `std::nullopt`.
class Deadline {
 public:
  constexpr Deadline() = default;
  constexpr Deadline(std::nullopt_t /*never*/) noexcept {}

  template <class Rep, class Period>
  Deadline(std::chrono::duration<Rep, Period> from_now) noexcept {
    const Clock::duration span = detail::saturate(from_now);
    const Clock::time_point now = Clock::now();
    if (span < time_ - now) time_ = now + span;
  }

  template <class Duration>
  constexpr Deadline(std::chrono::time_point<std::chrono::steady_clock, Duration> time) noexcept
      : time_(detail::saturate(time.time_since_epoch())) {}

  /// Converted once: it does not follow later changes to the system's clock.
  template <class Duration>
  Deadline(std::chrono::time_point<std::chrono::system_clock, Duration> time) noexcept {
    const Clock::duration since_epoch = detail::saturate(time.time_since_epoch());
    if (since_epoch == Clock::duration::max()) return;
    *this = Deadline(since_epoch - std::chrono::system_clock::now().time_since_epoch());
  }

  [[nodiscard]] constexpr Clock::time_point time() const noexcept { return time_; }
  [[nodiscard]] constexpr bool is_never() const noexcept {
    return time_ == Clock::time_point::max();
  }
  [[nodiscard]] bool has_passed() const noexcept { return !is_never() && time_ <= Clock::now(); }

 private:
  Clock::time_point time_ = Clock::time_point::max();
};

}  // namespace netpark
