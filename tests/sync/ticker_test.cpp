#include <netpark/sync/ticker.hpp>

#include <stdexcept>

#include "support/runtime_helpers.hpp"

namespace netpark::testing_runtime {
namespace {

TEST(Ticker, NeedsAPositivePeriod) {
  EXPECT_THROW(Ticker{0s}, std::logic_error);
  EXPECT_THROW(Ticker{-1s}, std::logic_error);
}

TEST(Ticker, DoesNotDriftWithTheWorkBetweenTicks) {
  simulate([]() -> Task<> {
    const Clock::time_point start = Clock::now();
    Ticker ticker(1s);
    for (int tick = 1; tick <= 100; ++tick) {
      EXPECT_TRUE(gave(start + tick * 1s, co_await ticker.tick()));
      EXPECT_EQ(Clock::now() - start, tick * 1s);
      (void)co_await sleep(300ms);
    }
  });
}

TEST(Ticker, MissedTicksComeAsOne) {
  simulate([]() -> Task<> {
    const Clock::time_point start = Clock::now();
    Ticker ticker(1s);
    (void)co_await sleep(5500ms);
    EXPECT_TRUE(gave(start + 5s, co_await ticker.tick()));
    EXPECT_TRUE(gave(start + 6s, co_await ticker.tick()));
  });
}

TEST(Ticker, AWaitThatTimesOutTakesNoTick) {
  simulate([]() -> Task<> {
    const Clock::time_point start = Clock::now();
    Ticker ticker(1s);
    EXPECT_TRUE(failed_with(Errc::timeout, co_await with_timeout(1ms, ticker.tick())));
    EXPECT_TRUE(gave(start + 1s, co_await ticker.tick()));
  });
}

TEST(Ticker, WithTheLargestPeriodNeverTicks) {
  Ticker ticker(std::chrono::hours::max());
  EXPECT_TRUE(failed_with(Errc::timeout, simulate(with_timeout(100'000h, ticker.tick()))));
}

}  // namespace
}  // namespace netpark::testing_runtime
