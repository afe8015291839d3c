// Where and when tasks run: pinning, stealing, fairness, and going to sleep.

#include <array>
#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <netpark/runtime/blocking.hpp>
#include <netpark/sync/channel.hpp>
#include <netpark/sync/event.hpp>

#include "support/runtime_helpers.hpp"
#include "sys/process.hpp"

namespace netpark::testing_runtime {
namespace {

Task<> echo_until_closed(Channel<int> requests, Channel<int> replies) {
  while (const auto item = co_await requests.receive()) {
    if (!co_await replies.send(*item)) break;
  }
}

/// It computes before each request, for a time that sweeps from none to `longest_pause`.
Task<int> count_echoes(Channel<int> requests, Channel<int> replies, int most,
                       Clock::duration longest_pause = {}) {
  int count = 0;
  while (count < most) {
    const Clock::time_point resume_at = Clock::now() + longest_pause * (count % 100) / 100;
    EXPECT_TRUE(spin_until([&] { return Clock::now() >= resume_at; }));
    if (!co_await requests.send(count)) break;
    if (!gave(count, co_await replies.receive())) break;
    ++count;
  }
  co_return count;
}

TEST(Scheduling, DefaultsToOneWorkerForEachUsableCpu) {
  EXPECT_EQ(Runtime().worker_count(), sys::usable_cpu_count());
}

TEST(Scheduling, GoOnRejectsAWorkerThatDoesNotExist) {
  Runtime runtime(pinned(2));
  EXPECT_THROW(runtime.go_on(2, yield()), std::out_of_range);
  EXPECT_THROW((void)worker_index(), std::logic_error);
}

TEST(Pinned, ATaskAndItsChildrenStayOnTheirWorkerWhoeverWakesThem) {
  const auto visit_neighbour = [](std::size_t home) -> Task<> {
    const std::size_t neighbour = (home + 1) % worker_count();
    for (int round = 0; round < 100; ++round) {
      EXPECT_EQ(co_await go_on(neighbour, worker_index), neighbour);
      EXPECT_EQ(worker_index(), home);
      EXPECT_EQ(co_await go(worker_index), home);
    }
  };
  Runtime runtime(pinned(3));
  for (std::size_t worker = 0; worker < 3; ++worker) runtime.go_on(worker, visit_neighbour(worker));
  EXPECT_TRUE(runtime.shutdown(patience));
}

TEST(Pinned, TasksOfOneWorkerNeverOverlap) {
  std::atomic<int> inside{0};
  Runtime runtime(pinned(2));
  for (int task = 0; task < 5; ++task) {
    runtime.go_on(0, [&inside] {
      EXPECT_EQ(++inside, 1);
      std::this_thread::sleep_for(5ms);  // Long enough for a monitor, if there were one.
      --inside;
    });
  }
  EXPECT_TRUE(runtime.shutdown(patience));
  EXPECT_EQ(runtime.stats().take_overs + runtime.stats().steals, 0U);
}

TEST(CpuPinning, GivesWorkersOneCpuEachInTurnAndRestrictsNobodyElse) {
  const std::vector<unsigned> allowed = sys::allowed_cpus();
  const auto check = [&allowed]() -> Task<> {
    for (std::size_t worker = 0; worker < worker_count(); ++worker) {
      const std::vector<unsigned> cpus = co_await go_on(worker, sys::allowed_cpus);
      EXPECT_EQ(cpus, std::vector{allowed[worker % allowed.size()]});
    }
    EXPECT_TRUE(gave(allowed, co_await blocking(sys::allowed_cpus)));
  };
  run(check, {.workers = 3, .scheduling = Scheduling::pinned, .pin_to_cpus = true});
  EXPECT_EQ(sys::allowed_cpus(), allowed);
}

TEST(BusyPolling, KeepsPollingYetSeesTasksTimersAndShutdown) {
  Runtime runtime({.workers = 1, .busy_poll = 1h});
  EXPECT_TRUE(eventually([&] { return runtime.stats().polls > 1000; }));
  EXPECT_EQ(wait(runtime.go(after(1ms, 7))), 7);
  EXPECT_TRUE(runtime.shutdown(patience));
}

TEST(Stealing, IdleWorkersTakeTasksFromABusyOne) {
  constexpr int workers = 3;
  std::atomic<int> running{0};
  const auto meet_the_others = [&running] {
    ++running;
    EXPECT_TRUE(eventually([&running] { return running == workers; }));
  };
  Runtime runtime({.workers = workers, .monitor = {.enabled = false}});
  runtime.go([&] {
    for (int task = 1; task < workers; ++task) go(meet_the_others);
    meet_the_others();
  });
  EXPECT_TRUE(runtime.shutdown(2 * patience));
  EXPECT_GE(runtime.stats().steals, workers - 1U);
}

TEST(Fairness, ATaskThatWasWokenByOneThatThenSpinsRuns) {
  const auto wake_then_spin = []() -> Task<> {
    Event event;
    std::atomic<bool> woke{false};
    Job<> sleeper = go([&]() -> Task<> { woke = (co_await event.wait()).has_value(); });
    // A run of short tasks teaches the worker to keep its tasks to itself.
    for (int round = 0; round < 2000; ++round) (void)co_await yield();
    event.set();
    EXPECT_TRUE(spin_until([&woke] { return woke.load(); }));
    co_await sleeper;
  };
  run(wake_then_spin, {.workers = 1});
  run(wake_then_spin, {.workers = 2, .monitor = {.spare_threads = 0}});
  run(wake_then_spin, {.workers = 2, .monitor = {.enabled = false}});
}

TEST(Fairness, TwoTasksThatWakeEachOtherForeverStarveNobody) {
  const Channel<int> requests;
  const Channel<int> replies;
  Runtime runtime(pinned(1));
  runtime.go(echo_until_closed(requests, replies));
  const Job<int> endless = runtime.go(count_echoes(requests, replies, INT32_MAX));
  EXPECT_EQ(wait(runtime.go(after(2ms, 7))), 7);
  EXPECT_FALSE(endless.done());
}

TEST(Fairness, ALoopOfReadyOperationsTimesOut) {
  Event ready;
  ready.set();
  const auto loop = [&ready]() -> Task<> {
    while (co_await ready.wait()) {
    }
  };
  EXPECT_TRUE(failed_with(Errc::timeout, run(with_timeout(5ms, loop()), pinned(1))));
  EXPECT_TRUE(failed_with(Errc::timeout, wait(with_timeout(5ms, loop()))));
}

// No timer is pending, so one lost wake-up hangs these.

TEST(Waking, AMillionHandOffsFinish) {
  constexpr int round_trips = 500'000;
  const Channel<int> requests;
  const Channel<int> replies;
  Runtime runtime({.workers = 2});
  runtime.go(echo_until_closed(requests, replies));
  EXPECT_EQ(wait(runtime.go(count_echoes(requests, replies, round_trips))), round_trips);
}

TEST(Waking, HandOffsToWorkersAndThreadsThatAreFallingAsleepFinish) {
  constexpr int round_trips = 5000;
  constexpr auto pause = 120us;  // Longer than a thread spins.
  const Channel<int> requests;
  const Channel<int> replies;
  Runtime runtime(pinned(2));
  runtime.go_on(0, echo_until_closed(requests, replies));
  EXPECT_EQ(wait(runtime.go_on(1, count_echoes(requests, replies, round_trips, pause))),
            round_trips);
  EXPECT_EQ(wait(count_echoes(requests, replies, round_trips, pause)), round_trips);
}

}  // namespace
}  // namespace netpark::testing_runtime
