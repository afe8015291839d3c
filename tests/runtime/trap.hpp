#pragma once

#include <atomic>

#include <gtest/gtest.h>

#include "support/eventually.hpp"

namespace netpark::testing_runtime {

/// Keeps threads stuck, spinning or asleep, until it is released.
struct Trap {
  void spin() {
    ++caught;
    EXPECT_TRUE(spin_until([this] { return released.load(); }));
  }
  void block() {
    ++caught;
    EXPECT_TRUE(eventually([this] { return released.load(); }));
  }
  [[nodiscard]] bool holds(int threads) const {
    return eventually([&] { return caught == threads; });
  }

  std::atomic<int> caught{0};
  std::atomic<bool> released{false};
};

}  // namespace netpark::testing_runtime
