#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include <netpark/runtime/clock.hpp>

namespace netpark::gateway {

/// A token bucket in one word: the time at which it will be full again. It holds ten seconds'
/// worth.
class Allowance {
 public:
  /// False, and nothing is taken, if it has too little.
  [[nodiscard]] bool take(std::uint32_t count, std::size_t per_second) noexcept {
    constexpr std::chrono::seconds capacity{10};
    const Clock::time_point now = Clock::now();
    const Clock::time_point full_at =
        std::max(full_at_, now) +
        Clock::duration(std::chrono::seconds(count)) / static_cast<Clock::rep>(per_second);
    if (full_at > now + capacity) return false;
    full_at_ = full_at;
    return true;
  }

 private:
  Clock::time_point full_at_;
};

}  // namespace netpark::gateway
