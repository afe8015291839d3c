// Deadlines, sleeps, timeouts and the virtual clock.

#include <cstdint>
#include <limits>
#include <ratio>
#include <stdexcept>
#include <vector>

#include <netpark/runtime/cancellation.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/sleep.hpp>

#include "support/runtime_helpers.hpp"

namespace netpark::testing_runtime {
namespace {

using std::chrono::duration;
using std::chrono::system_clock;

TEST(Deadline, TheLargestDurationOfAnyUnitIsNever) {
  EXPECT_TRUE(Deadline(std::chrono::nanoseconds::max()).is_never());
  EXPECT_TRUE(Deadline(std::chrono::milliseconds::max()).is_never());
  EXPECT_TRUE(Deadline(std::chrono::years::max()).is_never());
  EXPECT_TRUE(Deadline(duration<std::uint64_t>::max()).is_never());
  EXPECT_TRUE(Deadline(duration<double>::max()).is_never());
  EXPECT_TRUE(Deadline(duration<int, std::milli>::max()).is_never());
  EXPECT_TRUE(Deadline(duration<std::int64_t, std::pico>::max()).is_never());
}

TEST(Deadline, NoTimeAndTheEndOfTimeAreNever) {
  EXPECT_TRUE(Deadline().is_never());
  EXPECT_TRUE(Deadline(std::nullopt).is_never());
  EXPECT_TRUE(Deadline(Clock::time_point::max()).is_never());
  EXPECT_TRUE(Deadline(system_clock::time_point::max()).is_never());
  EXPECT_TRUE(Deadline(duration<float>(std::numeric_limits<float>::infinity())).is_never());
  EXPECT_FALSE(Deadline().has_passed());
}

TEST(Deadline, ThePastIsNow) {
  EXPECT_TRUE(Deadline(0s).has_passed());
  EXPECT_TRUE(Deadline(std::chrono::hours::min()).has_passed());
  EXPECT_TRUE(Deadline(-0.5s).has_passed());
  EXPECT_TRUE(Deadline(Clock::time_point::min()).has_passed());
  EXPECT_TRUE(Deadline(system_clock::time_point::min()).has_passed());
  EXPECT_TRUE(Deadline(system_clock::now() - 1h).has_passed());
  EXPECT_FALSE(Deadline(system_clock::now() + 1h).has_passed());
}

TEST(Deadline, RoundsFractionsUp) {
  simulate([] {
    EXPECT_EQ(Deadline(1.5s).time() - Clock::now(), 1500ms);
    EXPECT_EQ(Deadline(0.25ns).time() - Clock::now(), 1ns);
  });
}

Task<> expect_no_early_waking() {
  for (Clock::duration span = 1us; span < 10ms; span *= 2) {
    const Stopwatch stopwatch;
    EXPECT_TRUE(succeeded(co_await sleep(span)));
    EXPECT_GE(stopwatch.elapsed(), span);
  }
}

TEST(Sleep, NeverEndsEarly) {
  run(expect_no_early_waking());
  wait(expect_no_early_waking());
}

TEST(Sleep, UntilThePastTakesNoTime) {
  simulate([]() -> Task<> {
    const Stopwatch stopwatch;
    EXPECT_TRUE(succeeded(co_await sleep_until(Clock::now() - 1h)));
    EXPECT_EQ(stopwatch.elapsed(), 0s);
  });
}

TEST(VirtualClock, RunsAnHourOfTimersExactlyAndWithoutWaiting) {
  const Stopwatch real;
  simulate([]() -> Task<> {
    const Stopwatch simulated;
    const auto time_sleep = [&simulated](int seconds) -> Task<> {
      EXPECT_TRUE(succeeded(co_await sleep(seconds * 1s)));
      EXPECT_EQ(simulated.elapsed(), seconds * 1s);
    };
    std::vector<Job<>> sleepers;
    for (int seconds = 3600; seconds > 0; --seconds) sleepers.push_back(go(time_sleep(seconds)));
    for (Job<>& sleeper : sleepers) co_await sleeper;
    EXPECT_EQ(simulated.elapsed(), 1h);
  });
  EXPECT_LT(real.elapsed(), patience);
}

TEST(Timeout, GivesTheValueOfWorkThatEndsInTime) {
  simulate([]() -> Task<> {
    EXPECT_TRUE(gave(7, co_await with_timeout(2s, after(1s, 7))));
    EXPECT_TRUE(gave(7, co_await with_timeout(std::chrono::hours::max(), after(1000h, 7))));
    EXPECT_EQ(stats().timers, 0U);
  });
}

TEST(Timeout, EndsAWaitAtTheDeadlineAndLeavesTheCallerAlone) {
  simulate([]() -> Task<> {
    const Clock::time_point deadline = Clock::now() + 1s;
    const Result<void> slept = co_await with_deadline(deadline, sleep(1h));
    EXPECT_TRUE(failed_with(Errc::timeout, slept));
    EXPECT_EQ(Clock::now(), deadline);
    EXPECT_TRUE(succeeded(co_await sleep(1s)));
  });
}

TEST(Timeout, InThePastFailsEvenAReadyOperation) {
  EXPECT_TRUE(failed_with(Errc::timeout, simulate(with_timeout(-1s, yield()))));
}

TEST(Timeout, CutOffWorkIsNeverASuccess) {
  simulate([]() -> Task<> {
    bool cancelled = false;
    EXPECT_TRUE(failed_with(Errc::timeout, co_await with_timeout(1s, after(1h, 7))));
    EXPECT_TRUE(failed_with(Errc::timeout, co_await with_timeout(1s, go(after(1h, 7)))));
    EXPECT_TRUE(
        failed_with(Errc::timeout, co_await with_timeout(1s, note_cancellation(cancelled))));
  });
}

Task<int> fall_back_after(Clock::duration limit) {
  co_return (co_await with_timeout(limit, after(1h, 7))).value_or(-1);
}

TEST(Timeout, AnInnerOneIsNotTheOuterOnesFailure) {
  simulate([]() -> Task<> {
    EXPECT_TRUE(gave(-1, co_await with_timeout(2s, fall_back_after(1s))));
    EXPECT_TRUE(failed_with(Errc::timeout, co_await with_timeout(1s, fall_back_after(2s))));
  });
}

TEST(Timeout, PassesOnAResultThatCameLate) {
  const auto salvage = []() -> Task<Result<int>> { co_return co_await after(1h, 7); };
  EXPECT_TRUE(gave(7, simulate(with_timeout(1s, salvage()))));
}

TEST(Timeout, PassesOnAnExceptionAndDisarmsItself) {
  simulate([]() -> Task<> {
    const auto fail = []() -> Task<> {
      co_await let_others_run();
      throw std::runtime_error("failed");
    };
    EXPECT_THROW((void)co_await with_timeout(1s, fail()), std::runtime_error);
    EXPECT_TRUE(succeeded(co_await sleep(1h)));
  });
}

TEST(Timeout, DoesNotReachABackgroundTask) {
  simulate([]() -> Task<> {
    Job<Result<void>> background;
    const auto handler = [&background]() -> Task<> {
      background = go(sleep(1min));
      (void)co_await sleep({});
    };
    EXPECT_TRUE(failed_with(Errc::timeout, co_await with_timeout(1s, handler())));
    EXPECT_TRUE(succeeded(co_await background));
  });
}

TEST(Timeout, ALongComputationSeesItWithNoMonitor) {
  const auto compute = []() -> Task<> {
    EXPECT_TRUE(spin_until([] { return !check_cancellation(); }));
    co_return;
  };
  const auto limited = [&compute] { return with_timeout(20ms, compute()); };
  ASSERT_TRUE(failed_with(Errc::timeout, run(limited, pinned(1))));
  EXPECT_TRUE(failed_with(Errc::timeout, wait(limited())));
}

TEST(Timeout, OneThatRacesWithTheEndOfItsWorkNeverHitsLaterWork) {
  const auto race = []() -> Task<> {
    for (int round = 0; round < 1000; ++round) {
      const Result<void> slept = co_await with_timeout(round % 40 * 1us, sleep(20us));
      EXPECT_TRUE(slept || slept.error() == Errc::timeout);
      EXPECT_TRUE(succeeded(co_await with_timeout(1h, yield())));
    }
  };
  // Without a monitor every task is on offer, so tasks and their timers end up on different
  // workers.
  Runtime runtime({.workers = 3, .monitor = {.enabled = false}});
  for (int task = 0; task < 8; ++task) runtime.go(race);
  EXPECT_TRUE(runtime.shutdown(patience));
}

TEST(Shielded, LetsACancelledTaskWaitUpToItsLimit) {
  simulate([]() -> Task<> {
    Job<> job = go([]() -> Task<> {
      EXPECT_TRUE(succeeded(co_await shielded(2s, sleep(1s))));
      EXPECT_TRUE(failed_with(Errc::timeout, co_await shielded(1s, sleep(2s))));
      EXPECT_TRUE(failed_with(Errc::cancelled, co_await sleep(1s)));
    });
    co_await let_others_run();
    job.cancel();
    co_await job;
  });
}

TEST(Shielded, WorkThatOutlastsATimeoutWasNotCutOff) {
  const auto finish_anyway = []() -> Task<int> {
    co_return (co_await shielded(1h, after(1min, 7))).value_or(-1);
  };
  EXPECT_TRUE(gave(7, simulate(with_timeout(1s, finish_anyway()))));
}

}  // namespace
}  // namespace netpark::testing_runtime
