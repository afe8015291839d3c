#include <netpark/runtime/detail/biased_lock.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <thread>

#include <gtest/gtest.h>

#include "sys/process.hpp"

namespace netpark::detail {
namespace {

/// More than a fresh lock needs to become biased.
constexpr int long_run = 1100;

/// A count that loses increments unless its lock excludes.
struct Guarded {
  /// True if it took the lock by its bias.
  bool increment() {
    const BiasedLock::Guard held(lock);
    count = count + 1;
    return bias_token->inside.load() == &lock;
  }

  bool earn_bias() {
    for (int turn = 1; turn < long_run; ++turn) increment();
    return increment();
  }

  BiasedLock lock;
  volatile std::int64_t count = 0;
};

class BiasedLockTest : public ::testing::Test {
 protected:
  /// Without that fence, it must be a plain lock.
  const bool can_bias = sys::can_fence_all_threads();
};

TEST_F(BiasedLockTest, ALongRunEarnsTheBiasAndAnotherThreadEndsIt) {
  Guarded guarded;
  EXPECT_FALSE(guarded.increment());
  EXPECT_EQ(guarded.earn_bias(), can_bias);
  std::jthread([&guarded] { EXPECT_FALSE(guarded.increment()); }).join();
  EXPECT_FALSE(guarded.earn_bias()) << "the second bias should need a longer run";
  EXPECT_EQ(guarded.earn_bias(), can_bias);
}

TEST_F(BiasedLockTest, RevokingWaitsForTheFavouriteEvenIfItNestsLocks) {
  Guarded outer;
  Guarded inner;
  ASSERT_EQ(outer.earn_bias(), can_bias);
  ASSERT_EQ(inner.earn_bias(), can_bias);
  auto holds_outer = std::make_unique<BiasedLock::Guard>(outer.lock);
  auto holds_inner = std::make_unique<BiasedLock::Guard>(inner.lock);
  std::jthread wants_outer([&outer] { outer.increment(); });
  std::jthread wants_inner([&inner] { inner.increment(); });
  const auto give_them_time = [] { std::this_thread::sleep_for(std::chrono::milliseconds(10)); };

  give_them_time();
  EXPECT_EQ(+outer.count, long_run);
  holds_outer.reset();
  wants_outer.join();
  give_them_time();
  EXPECT_EQ(+inner.count, long_run);
  holds_inner.reset();
  wants_inner.join();
  EXPECT_EQ(outer.count + inner.count, 2 * (long_run + 1));
}

TEST_F(BiasedLockTest, ExcludesThroughManyRoundsOfBiasAndRevocation) {
  constexpr int rounds = 200;
  constexpr int intrusions = 100;
  Guarded guarded;
  std::int64_t increments = 0;
  for (int round = 0; round < rounds; ++round) {
    guarded.lock.reset_bias();
    ASSERT_EQ(guarded.earn_bias(), can_bias);
    std::atomic<bool> intruded{false};
    const std::jthread intruder([&] {
      for (int turn = 0; turn < intrusions; ++turn) guarded.increment();
      intruded = true;
    });
    for (; !intruded; ++increments) guarded.increment();
    increments += long_run + intrusions;
  }
  EXPECT_EQ(+guarded.count, increments);
}

TEST_F(BiasedLockTest, ABiasMayOutliveItsThread) {
  constexpr int threads = 40;
  Guarded guarded;
  for (int pair = 0; pair < threads / 2; ++pair) {
    guarded.lock.reset_bias();
    const std::jthread first([&guarded] { guarded.earn_bias(); });
    const std::jthread second([&guarded] { guarded.earn_bias(); });
  }
  EXPECT_EQ(+guarded.count, threads * long_run);
}

}  // namespace
}  // namespace netpark::detail
