#include <netpark/runtime/blocking.hpp>

#include <atomic>
#include <memory>
#include <set>
#include <stdexcept>
#include <stop_token>
#include <thread>
#include <vector>

#include "support/runtime_helpers.hpp"
#include "trap.hpp"

namespace netpark::testing_runtime {
namespace {

TEST(Blocking, GivesOneResultOrRethrows) {
  run([]() -> Task<> {
    const auto boxed = [] { return std::make_unique<int>(7); };
    const auto fails = []() -> Result<int> { return std::unexpected(Error(Errc::eof)); };
    const auto throws = [] { throw std::runtime_error("failed"); };
    EXPECT_EQ(*(co_await blocking(boxed)).value(), 7);
    EXPECT_TRUE(failed_with(Errc::eof, co_await blocking(fails)));
    EXPECT_THROW((void)co_await blocking(throws), std::runtime_error);
  });
}

TEST(Blocking, GrowsToItsCapWhileTheWorkerStaysFree) {
  Trap trap;
  Runtime runtime({.workers = 1, .scheduling = Scheduling::pinned, .blocking_threads = 3});
  EXPECT_EQ(runtime.stats().blocking_threads, 0U);
  for (int call = 0; call < 8; ++call) runtime.go(blocking([&trap] { trap.block(); }));
  EXPECT_TRUE(succeeded(wait(runtime.go(yield()))));
  EXPECT_TRUE(trap.holds(3));
  EXPECT_EQ(runtime.stats().blocking_threads, 3U);
  trap.released = true;
  EXPECT_TRUE(runtime.shutdown(patience));
  EXPECT_EQ(trap.caught, 8);
}

TEST(Blocking, CallsInSequenceShareOneThread) {
  Runtime runtime({.workers = 1});
  for (int call = 0; call < 100; ++call) EXPECT_TRUE(succeeded(wait(runtime.go(blocking([] {})))));
  EXPECT_EQ(runtime.stats().blocking_threads, 1U);
}

TEST(Blocking, ANamedPoolHasAFixedNumberOfThreads) {
  EXPECT_THROW(BlockingPool("none", 0), std::invalid_argument);
  Trap trap;
  const BlockingPool pool("database", 2);
  Runtime runtime({.workers = 1});
  std::vector<Job<Result<std::thread::id>>> calls(6);
  for (auto& call : calls) {
    call = runtime.go(blocking(pool, [&trap] {
      trap.block();
      return std::this_thread::get_id();
    }));
  }
  EXPECT_TRUE(trap.holds(2));
  trap.released = true;
  std::set<std::thread::id> threads;
  for (auto& call : calls) threads.insert(wait(call).value());
  EXPECT_EQ(threads.size(), 2U);
  EXPECT_EQ(runtime.stats().blocking_threads, 0U);
}

TEST(Blocking, CancellationWaitsForAStartedCallAndDropsAQueuedOne) {
  Trap trap;
  Runtime runtime({.workers = 1, .scheduling = Scheduling::pinned, .blocking_threads = 1});
  auto started = runtime.go(blocking([&trap] { trap.block(); }));
  auto queued = runtime.go(blocking([&trap] { trap.block(); }));
  EXPECT_TRUE(succeeded(wait(runtime.go(yield()))));
  EXPECT_TRUE(trap.holds(1));
  started.cancel();
  queued.cancel();
  EXPECT_TRUE(failed_with(Errc::cancelled, wait(queued)));
  EXPECT_FALSE(started.done());
  trap.released = true;
  EXPECT_TRUE(succeeded(wait(started)));
  runtime.shutdown();
  EXPECT_EQ(trap.caught, 1);
}

/// Cancels a call once it has begun; the call then returns `value`.
template <class Value>
auto outcome_when_stopped(Value value) {
  std::atomic<bool> began{false};
  Runtime runtime({.workers = 1});
  auto call = runtime.go(blocking([&](std::stop_token stop) {
    began = true;
    EXPECT_TRUE(eventually([&stop] { return stop.stop_requested(); }));
    return value;
  }));
  EXPECT_TRUE(eventually([&began] { return began.load(); }));
  call.cancel();
  return wait(call);
}

TEST(Blocking, AStoppedCallIsNotASuccess) {
  EXPECT_TRUE(failed_with(Errc::cancelled, outcome_when_stopped(7)));
}

TEST(Blocking, ACallThatReturnedBeforeItsCancellationKeepsItsValue) {
  const auto cancel_once_it_has_returned = []() -> Task<Result<int>> {
    Job<Result<int>> call = go(blocking([](const std::stop_token& /*unused*/) { return 7; }));
    (void)co_await yield();
    // The one worker is held, so the call's task stays queued.
    EXPECT_TRUE(eventually([] { return stats().queued_tasks == 1; }));
    call.cancel();
    co_return co_await call;
  };
  EXPECT_TRUE(gave(7, run(cancel_once_it_has_returned, pinned(1))));
}

TEST(Blocking, AStoppedCallMayGiveItsOwnResult) {
  EXPECT_TRUE(gave(7, outcome_when_stopped(Result<int>(7))));
}

TEST(Blocking, ACallThatRacesWithItsTimeoutRanExactlyIfItSucceeded) {
  const auto race = []() -> Task<> {
    for (int round = 0; round < 500; ++round) {
      bool ran = false;
      const auto call = [&ran] { ran = true; };
      const Result<void> outcome = co_await with_timeout(round % 50 * 1us, blocking(call));
      EXPECT_EQ(outcome.has_value(), ran);
    }
  };
  Runtime runtime({.workers = 2, .blocking_threads = 1});
  for (int task = 0; task < 4; ++task) runtime.go(race);
  EXPECT_TRUE(runtime.shutdown(patience));
}

TEST(Blocking, HoldsTheVirtualClock) {
  const auto slow_call = [] { std::this_thread::sleep_for(5ms); };
  simulate([&slow_call]() -> Task<> {
    const Stopwatch stopwatch;
    EXPECT_TRUE(succeeded(co_await with_timeout(1ns, blocking(slow_call))));
    EXPECT_EQ(stopwatch.elapsed(), 0s);
  });
}

TEST(Blocking, ACallStartsTasksOnItsOwnRuntimeAndMayWaitForThem) {
  const auto call = [] { return wait(go(worker_count)); };
  EXPECT_TRUE(gave(5U, run(blocking(call), {.workers = 5})));
}

}  // namespace
}  // namespace netpark::testing_runtime
