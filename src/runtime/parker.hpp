#pragma once

#include <chrono>

#include "sys/wake_up.hpp"

namespace netpark::detail {

/// Whatever can be roused from sleep by another thread.
class Sleeper {
 public:
  /// Ends the current sleep, or else the next.
  virtual void wake() noexcept = 0;

 protected:
  ~Sleeper() = default;
};

/// Where a thread that has no poller sleeps.
class Parker final : public Sleeper {
 public:
  using TimePoint = std::chrono::steady_clock::time_point;

  void sleep(TimePoint until = TimePoint::max()) noexcept { wake_up_.wait(until); }
  /// The caller keeps this object alive until the call returns.
  void wake() noexcept override { wake_up_.signal(); }

 private:
  sys::WakeUp wake_up_;
};

}  // namespace netpark::detail
