#pragma once

#include <algorithm>
#include <chrono>

namespace netpark::detail {

/// Learns whether a thread that has run out of work should spin before it sleeps.
///
/// Two threads that answer each other spend nearly all their time falling asleep and waking. But
/// spinning is waste for any other load, so a thread spins only on credit: what earlier spins have
/// saved it. Neither of such a pair can earn any while the other sleeps, so threads whose sleeps
/// are short get a free trial, all in the same moments of the clock.
class Spinner {
 public:
  using Duration = std::chrono::nanoseconds;

  [[nodiscard]] Duration allowance(std::chrono::steady_clock::time_point now) const noexcept {
    const bool is_on_trial = sleeps_are_short_ && now.time_since_epoch() % trial_period < trial;
    return is_on_trial ? longest : credit_;
  }

  /// `helped` says that it found work which had nothing to gain from waiting.
  void record_spin(Duration spent, bool helped) noexcept {
    const Duration saved = helped ? cost_of_sleep : Duration::zero();
    credit_ = std::clamp(credit_ + saved - spent, Duration::zero(), longest);
  }
  void record_sleep(Duration slept, bool spin_would_help) noexcept {
    sleeps_are_short_ = spin_would_help && slept < 2 * longest;
  }

 private:
  /// The CPU time of both sides, on a virtual machine.
  static constexpr Duration cost_of_sleep = std::chrono::microseconds(10);
  /// Long enough for the other thread to wake and answer.
  static constexpr Duration longest = std::chrono::microseconds(50);
  static constexpr Duration trial = 2 * longest;
  static constexpr Duration trial_period = 20 * trial;

  Duration credit_{};
  bool sleeps_are_short_ = false;
};

}  // namespace netpark::detail
