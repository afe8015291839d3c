#pragma once

// Waiting for a state that no event announces.

#include <chrono>
#include <thread>

namespace netpark::testing_runtime {

/// How long something that should happen at once may take on a loaded machine.
inline constexpr std::chrono::seconds patience{20};

/// Blocks the thread until `condition` holds. False if patience ran out first.
template <class Condition>
[[nodiscard]] bool eventually(Condition condition) {
  const auto limit = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  return true;
}

/// `eventually`, without giving up the CPU.
template <class Condition>
[[nodiscard]] bool spin_until(Condition condition) {
  const auto limit = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
  }
  return true;
}

}  // namespace netpark::testing_runtime
