#include "gateway/memory_guard.hpp"

#include <chrono>

#include <netpark/runtime/process.hpp>

namespace netpark::gateway {

std::uint64_t MemoryGuard::resident() const noexcept {
  constexpr std::chrono::milliseconds between_readings{50};
  const Clock::time_point now = Clock::now();
  Clock::time_point due = next_reading_.load(std::memory_order_relaxed);
  if (now >= due && next_reading_.compare_exchange_strong(due, now + between_readings,
                                                          std::memory_order_relaxed)) {
    resident_.store(resident_memory(), std::memory_order_relaxed);
  }
  return resident_.load(std::memory_order_relaxed);
}

}  // namespace netpark::gateway
