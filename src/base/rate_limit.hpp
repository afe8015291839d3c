#pragma once

#include <atomic>
#include <chrono>

namespace netpark::detail {

/// Lets one caller through in each period, among any number of threads.
class RateLimit {
 public:
  explicit constexpr RateLimit(std::chrono::nanoseconds period) noexcept : period_(period) {}

  bool allow() noexcept {
    const auto now = std::chrono::steady_clock::now();
    auto earliest = next_.load(std::memory_order_relaxed);
    return now >= earliest &&
           next_.compare_exchange_strong(earliest, now + period_, std::memory_order_relaxed);
  }

 private:
  std::chrono::nanoseconds period_;
  std::atomic<std::chrono::steady_clock::time_point> next_;
};

}  // namespace netpark::detail
