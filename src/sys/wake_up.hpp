#pragma once

#include <chrono>
#include <memory>

namespace netpark::sys {

/// A flag that one thread sleeps on, with a time limit that is kept to well under a millisecond.
class WakeUp {
 public:
  using TimePoint = std::chrono::steady_clock::time_point;

  WakeUp();
  WakeUp(const WakeUp&) = delete;
  WakeUp& operator=(const WakeUp&) = delete;
  ~WakeUp();

  /// Sleeps until the flag is set, and clears it. `TimePoint::max()` is no limit.
  void wait(TimePoint until) noexcept;
  /// Sets the flag. The caller keeps this object alive until the call returns.
  void signal() noexcept;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace netpark::sys
