#include <netpark/sync/group.hpp>

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <vector>

#include "support/runtime_helpers.hpp"

namespace netpark::testing_runtime {
namespace {

Task<Result<void>> fail_after(Clock::duration delay, Errc cause) {
  (void)co_await sleep(delay);
  co_return std::unexpected(Error(cause));
}

Task<> throw_after(Clock::duration delay) {
  (void)co_await sleep(delay);
  throw std::runtime_error("failed");
}

/// Takes a minute to leave once it is cancelled, so only a group that waits sees `left`.
Task<> leave_slowly(bool& left) {
  (void)co_await sleep({});
  left = (co_await shielded(1h, sleep(1min))).has_value();
}

TEST(Group, ItsBodyMayBeAPlainFunction) {
  const auto body = [](Group& group) { group.go(fail_after(1s, Errc::eof)); };
  const Result<void> outcome = simulate(with_group(body));
  ASSERT_FALSE(outcome);
  EXPECT_EQ(outcome.error(), Errc::eof);
}

TEST(Group, JoinsItsTasksAndThoseThatTheyStart) {
  int finished = 0;
  const auto work = [&finished](Clock::duration span) -> Task<> {
    if (co_await sleep(span)) ++finished;
  };
  EXPECT_TRUE(succeeded(simulate(with_group([&](Group& group) -> Task<> {
    group.go(work(1s));
    group.go([&]() -> Task<> {
      co_await work(2s);
      group.go(work, 3s);
    });
    co_return;
  }))));
  EXPECT_EQ(finished, 3);
}

TEST(Group, ABodyThatThrowsOrFailsCancelsAndJoinsItsTasks) {
  simulate([]() -> Task<> {
    bool left = false;
    const auto throws = [&left](Group& group) {
      group.go(leave_slowly(left));
      return throw_after(1s);
    };
    EXPECT_THROW((void)co_await with_group(throws), std::runtime_error);
    EXPECT_TRUE(std::exchange(left, false));

    const auto fails = [&left](Group& group) {
      group.go(leave_slowly(left));
      return fail_after(1s, Errc::eof);
    };
    EXPECT_TRUE(failed_with(Errc::eof, co_await with_group(fails)));
    EXPECT_TRUE(left);
  });
}

TEST(Group, TheFirstFailedTaskCancelsTheRestAndIsTheOutcome) {
  simulate([]() -> Task<> {
    bool left = false;
    const auto body = [&left](Group& group) -> Task<> {
      group.go(leave_slowly(left));
      group.go(fail_after(2s, Errc::closed));
      group.go(fail_after(1s, Errc::eof));
      EXPECT_TRUE(failed_with(Errc::cancelled, co_await sleep({})));
    };
    EXPECT_TRUE(failed_with(Errc::eof, co_await with_group(body)));
    EXPECT_TRUE(left);
    EXPECT_TRUE(succeeded(co_await sleep(1s)));
  });
}

TEST(Group, RethrowsATasksExceptionOnceTheRestHaveEnded) {
  simulate([]() -> Task<> {
    bool left = false;
    const auto body = [&left](Group& group) -> Task<> {
      group.go(leave_slowly(left));
      group.go(throw_after(1s));
      co_return;
    };
    EXPECT_THROW((void)co_await with_group(body), std::runtime_error);
    EXPECT_TRUE(left);
  });
}

TEST(Group, CancelEndsPresentAndLaterTasksAndIsNoFailure) {
  bool later_task_was_cancelled = false;
  EXPECT_TRUE(succeeded(simulate(with_group([&](Group& group) -> Task<> {
    group.go(sleep({}));
    co_await let_others_run();
    group.cancel();
    group.go(note_cancellation(later_task_was_cancelled));
  }))));
  EXPECT_TRUE(later_task_was_cancelled);
}

TEST(Group, ATimeoutReachesNestedGroupsAndIsTheirOutcome) {
  bool left = false;
  const auto inner = [&left](Group& group) -> Task<> {
    group.go(leave_slowly(left));
    co_return;
  };
  const auto outer = [&inner](Group& group) -> Task<> {
    group.go(with_group(inner));
    co_return;
  };
  EXPECT_TRUE(failed_with(Errc::timeout, simulate(with_timeout(1s, with_group(outer)))));
  EXPECT_TRUE(left);
}

TEST(Group, AnInnerGroupsFailureStaysInside) {
  const auto inner = [](Group& /*group*/) { return fail_after(1s, Errc::eof); };
  EXPECT_TRUE(succeeded(simulate(with_group([&inner](Group& group) -> Task<> {
    group.go(sleep(1min));
    EXPECT_TRUE(failed_with(Errc::eof, co_await with_group(inner)));
  }))));
}

TEST(Group, ALimitHoldsTasksBackAndStartsThemInOrder) {
  std::vector<Clock::duration> starts(5);
  const auto body = [&starts](Group& group) -> Task<> {
    for (Clock::duration& start : starts) {
      group.go([&start, stopwatch = Stopwatch()] {
        start = stopwatch.elapsed();
        return sleep(1s);
      });
    }
    co_return;
  };
  EXPECT_TRUE(succeeded(simulate(with_group(body, {.limit = 2}))));
  EXPECT_EQ(starts, (std::vector<Clock::duration>{0s, 0s, 1s, 1s, 2s}));
}

TEST(Group, VacancyPacesTheBodyAndCanTimeOut) {
  const auto body = [](Group& group) -> Task<> {
    const Stopwatch stopwatch;
    EXPECT_TRUE(succeeded(co_await group.vacancy()));
    group.go(sleep(1min));
    group.go([&group] { EXPECT_THROW((void)group.vacancy(), std::logic_error); });
    EXPECT_TRUE(failed_with(Errc::timeout, co_await with_timeout(1s, group.vacancy())));
    EXPECT_TRUE(succeeded(co_await group.vacancy()));
    EXPECT_EQ(stopwatch.elapsed(), 1min);
  };
  EXPECT_TRUE(succeeded(simulate(with_group(body, {.limit = 1}))));
}

TEST(Group, AShieldCoversItsTasksDuringShutdown) {
  bool said_goodbye = false;
  const auto goodbyes = [&said_goodbye](Group& group) -> Task<> {
    group.go([&said_goodbye]() -> Task<> { said_goodbye = (co_await sleep(1s)).has_value(); });
    co_return;
  };
  simulate([&] {
    go([&]() -> Task<> {
      (void)co_await sleep({});
      EXPECT_TRUE(succeeded(co_await shielded(1min, with_group(goodbyes))));
    });
  });
  EXPECT_TRUE(said_goodbye);
}

TEST(Group, ALargeOneIsCancelledInSlicesThatKeepItsLimit) {
  constexpr std::size_t limit = 3000;
  std::size_t running = 0;
  std::size_t most_running = 0;
  std::size_t timed_out = 0;
  std::size_t most_queued = 0;
  const auto member = [&]() -> Task<> {
    most_running = std::max(most_running, ++running);
    const Result<void> slept = co_await sleep({});
    if (failed_with(Errc::timeout, slept)) ++timed_out;
    if (timed_out <= limit) most_queued = std::max<std::size_t>(most_queued, stats().queued_tasks);
    (void)co_await shielded(1s, sleep({}));
    --running;
  };
  const auto body = [&](Group& group) -> Task<> {
    for (std::size_t count = 0; count < limit + 100; ++count) group.go(member);
    co_return;
  };
  const auto outcome =
      simulate([&] { return with_timeout(1s, with_group(body, {.limit = limit})); });
  EXPECT_TRUE(failed_with(Errc::timeout, outcome));
  EXPECT_EQ(timed_out, limit + 100);
  EXPECT_EQ(most_running, limit);
  EXPECT_LT(most_queued, limit / 2);
}

TEST(Group, WorkThatShutdownCutOffIsNotASuccess) {
  // Bystanders that are older than the group's task, and younger than its caller, widen the time
  // between the cancellation of the two.
  constexpr int bystanders = 20'000;
  std::atomic<bool> started{false};
  bool cancelled = false;
  Runtime runtime(pinned(1));
  auto outcome = runtime.go(with_group([&](Group& group) -> Task<> {
    for (int count = 0; count < bystanders; ++count) go(sleep({}));
    group.go([&] {
      started = true;
      return note_cancellation(cancelled);
    });
    co_return;
  }));
  ASSERT_TRUE(eventually([&] { return started.load(); }));
  runtime.shutdown();
  EXPECT_TRUE(cancelled);
  EXPECT_TRUE(failed_with(Errc::cancelled, wait(outcome)));
}

TEST(Group, OnAPlainThreadJoinsTasksThatFailInParallel) {
  constexpr int tasks = 8;
  for (int round = 0; round < 150; ++round) {
    std::atomic<int> ended{0};
    const auto work = [&ended](int index) -> Task<Result<void>> {
      (void)co_await yield();
      ++ended;
      co_return index % 2 == 0 ? Result<void>() : std::unexpected(Error(Errc::eof));
    };
    const auto body = [&work](Group& group) -> Task<> {
      for (int index = 0; index < tasks; ++index) group.go(work(index));
      co_return;
    };
    ASSERT_TRUE(failed_with(Errc::eof, wait(with_group(body, {.limit = 4}))));
    ASSERT_EQ(ended, tasks);
  }
}

Task<Result<void>> sleep_in_nested_groups(int depth) {
  if (depth == 0) co_return co_await sleep({});
  co_return co_await with_group(
      [depth](Group& group) { group.go(sleep_in_nested_groups(depth - 1)); });
}

TEST(Group, CancellationReachesAnyDepth) {
  EXPECT_TRUE(
      failed_with(Errc::timeout, simulate(with_timeout(1s, sleep_in_nested_groups(50'000)))));
}

TEST(Group, AComputingTaskSeesTheCallersTimeoutWithNoMonitor) {
  const auto compute = [] { EXPECT_TRUE(spin_until([] { return !check_cancellation(); })); };
  const auto body = [&]() -> Task<Result<void>> {
    co_return co_await with_timeout(10ms, with_group([&](Group& group) { group.go(compute); }));
  };
  EXPECT_TRUE(failed_with(Errc::timeout, run(body, pinned(1))));
}

}  // namespace
}  // namespace netpark::testing_runtime
