#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace netpark::detail {

/// A number that one thread at a time changes, at the cost of a plain store, and any may read.
class Counter {
 public:
  [[nodiscard]] std::uint64_t get() const noexcept {
    return value_.load(std::memory_order_relaxed);
  }
  void set(std::uint64_t value) noexcept { value_.store(value, std::memory_order_relaxed); }
  void add(std::uint64_t count = 1) noexcept { set(get() + count); }
  void subtract(std::uint64_t count = 1) noexcept { set(get() - count); }
  /// The difference, or zero if the two were read so far apart that it would be negative.
  [[nodiscard]] std::uint64_t less(const Counter& other) const noexcept {
    const std::uint64_t taken = other.get();
    return std::max(get(), taken) - taken;
  }

 private:
  std::atomic<std::uint64_t> value_{0};
};

}  // namespace netpark::detail
