#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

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

  void sleep(TimePoint until = TimePoint::max()) noexcept {
    std::unique_lock lock(mutex_);
    const auto woken = [this] { return woken_; };
    if (until == TimePoint::max()) {
      condition_.wait(lock, woken);
    } else {
      condition_.wait_until(lock, until, woken);
    }
    woken_ = false;
  }

  /// The caller keeps this object alive until the call returns.
  void wake() noexcept override {
    {
      const std::scoped_lock lock(mutex_);
      woken_ = true;
    }
    condition_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable condition_;
  bool woken_ = false;
};

}  // namespace netpark::detail
