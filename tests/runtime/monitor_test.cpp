#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <netpark/base/log.hpp>
#include <netpark/net/dial.hpp>
#include <netpark/net/listener.hpp>
#include <netpark/sync/channel.hpp>

#include "support/runtime_helpers.hpp"
#include "trap.hpp"

namespace netpark::testing_runtime {
namespace {

TEST(Monitor, KeepsTasksAndTimersGoingBesideStuckTasksAndCountsTheTakeOvers) {
  Trap trap;
  Runtime runtime({.workers = 1});
  runtime.go(&Trap::spin, &trap);
  runtime.go(&Trap::block, &trap);
  EXPECT_TRUE(trap.holds(2));
  EXPECT_EQ(wait(runtime.go(after(1ms, 7))), 7);
  EXPECT_GE(runtime.stats().take_overs, 2U);
  EXPECT_GE(runtime.stats().spare_threads, 2U);
  trap.released = true;
}

TEST(Monitor, WakesUpWithARuntimeThatWasIdle) {
  for (int round = 0; round < 10; ++round) {
    Runtime runtime({.workers = 1});
    std::this_thread::sleep_for(round * 500us);  // Before, as and after the monitor falls asleep.
    Trap trap;
    Job<> stuck = runtime.go(&Trap::block, &trap);
    runtime.go([&trap] { trap.released = true; });
    wait(stuck);
    EXPECT_GE(runtime.stats().take_overs, 1U);
  }
}

TEST(Monitor, WithItsSparesUsedUpWaitsForAThreadToComeBack) {
  Trap first;
  Trap second;
  Runtime runtime({.workers = 1, .monitor = {.spare_threads = 1}});
  runtime.go(&Trap::block, &first);
  EXPECT_TRUE(first.holds(1));
  runtime.go(&Trap::block, &second);
  EXPECT_TRUE(second.holds(1));

  Job<int> held_up = runtime.go([] { return 7; });
  std::this_thread::sleep_for(20ms);  // Many ticks, in which nothing must happen.
  EXPECT_FALSE(held_up.done());
  EXPECT_EQ(runtime.stats().spare_threads, 1U);

  first.released = true;
  EXPECT_EQ(wait(held_up), 7);
  second.released = true;
}

TEST(Monitor, RescuesAWorkerDuringShutdown) {
  Trap trap;
  Runtime runtime({.workers = 1});
  runtime.go([&trap]() -> Task<> {
    (void)co_await sleep({});
    go([&trap] { trap.released = true; });
    trap.block();
  });
  EXPECT_FALSE(runtime.shutdown());
  EXPECT_GE(runtime.stats().take_overs, 1U);
}

TEST(Monitor, ShutdownWaitsForAThreadThatIsStuckDestroyingTheLastValue) {
  std::atomic<bool> detached{false};
  bool ran = false;
  Runtime runtime({.workers = 1});
  const auto start_another_later = [&](void* /*unused*/) {
    EXPECT_TRUE(eventually([&] { return runtime.stats().take_overs != 0; }));
    std::this_thread::sleep_for(20ms);
    go([&ran] { ran = true; });
  };
  runtime.go([&]() -> Task<std::shared_ptr<void>> {
    while (!detached) (void)co_await yield();
    co_return std::shared_ptr<void>(nullptr, start_another_later);
  });
  detached = true;
  runtime.shutdown(patience);
  EXPECT_TRUE(ran);
}

TEST(Monitor, LogsWhereAStuckTaskStartedAtMostOnceASecond) {
  std::mutex mutex;
  std::vector<std::string> lines;
  const LogSink former = set_log_sink([&](LogLevel /*level*/, std::string_view line) {
    const std::scoped_lock lock(mutex);
    lines.emplace_back(line);
  });
  const Stopwatch stopwatch;
  {
    Trap trap;
    Runtime runtime({.workers = 1, .monitor = {.log = true}});
    for (int task = 0; task < 10; ++task) runtime.go([&trap] { trap.block(); });
    EXPECT_TRUE(trap.holds(10));
    trap.released = true;
  }
  set_log_sink(former);
  ASSERT_FALSE(lines.empty());
  EXPECT_LE(std::ssize(lines), 1 + (stopwatch.elapsed() / 1s));
  EXPECT_TRUE(lines.front().contains(std::string("started at ") + __FILE__)) << lines.front();
}

/// Tasks that stall for about as long as the monitor tolerates, so that their next call into the
/// runtime comes before, during and after a take-over.
class MonitorStress : public ::testing::TestWithParam<RuntimeOptions> {
 protected:
  static constexpr unsigned tasks = 4;

  /// Ends after `steps`, or when it is cancelled.
  Task<> stall_and_call(unsigned seed, int steps, Conn conn) {
    std::mt19937 random(seed);
    for (int step = 0; step < steps && check_cancellation(); ++step) {
      stall(random);
      co_await call_runtime(random() % 6, conn);
      ++steps_taken_;
    }
  }

  Task<> call_runtime(std::size_t choice, Conn conn) {
    if (choice == 0) {
      EXPECT_EQ(co_await go(after(1us, 7)), 7);
    } else if (choice == 1) {
      if (co_await items_.send(1)) ++items_sent_;
    } else if (choice == 2) {
      EXPECT_FALSE(co_await with_timeout(100us, sleep({})));
    } else if (choice == 3) {
      auto job = go(sleep({}));
      job.cancel();
      EXPECT_TRUE(failed_with(Errc::cancelled, co_await job));
    } else {
      if (co_await conn.write(std::string_view("x"))) ++bytes_sent_;
    }
  }

  static void stall(std::mt19937& random) {
    const auto span = static_cast<int>(random() % 2500) * 1us;
    if (random() % 2 == 0) return std::this_thread::sleep_for(span);
    for (const Stopwatch stopwatch; stopwatch.elapsed() < span;) {
    }
  }

  Task<> receive_items() {
    while (co_await items_.receive()) ++items_received_;
  }

  Task<> receive_bytes(Conn conn) {
    while (const auto chunk = co_await conn.read()) bytes_received_ += chunk->size();
  }

  std::vector<Job<>> start(Runtime& runtime, int steps) {
    const Listener listener = listen("127.0.0.1:0").value();
    const Conn client = wait(runtime.go(dial(listener.address()))).value();
    runtime.go(receive_bytes(wait(runtime.go(listener.accept())).value()));
    runtime.go(receive_items());
    std::vector<Job<>> jobs;
    jobs.reserve(tasks);
    for (unsigned seed = 0; seed < tasks; ++seed) {
      jobs.push_back(runtime.go(stall_and_call(seed, steps, client)));
    }
    return jobs;
  }

  Channel<int> items_;
  std::atomic<unsigned> steps_taken_{0};
  std::atomic<unsigned> items_sent_{0};
  std::atomic<unsigned> items_received_{0};
  std::atomic<std::size_t> bytes_sent_{0};
  std::atomic<std::size_t> bytes_received_{0};
};

TEST_P(MonitorStress, StuckTasksThatCallTheRuntimeLoseNothing) {
  constexpr int steps = 150;
  Runtime runtime(GetParam());
  for (Job<>& job : start(runtime, steps)) wait(job);
  items_.close();
  EXPECT_TRUE(runtime.shutdown(patience));
  EXPECT_EQ(steps_taken_, tasks * steps);
  EXPECT_EQ(items_received_, items_sent_);
  EXPECT_EQ(bytes_received_, bytes_sent_);
  EXPECT_GT(bytes_sent_, 0U);
  EXPECT_GT(runtime.stats().take_overs, 0U);
}

TEST_P(MonitorStress, ShutdownJoinsStuckTasks) {
  for (unsigned round = 0; round < 15; ++round) {
    steps_taken_ = 0;
    Runtime runtime(GetParam());
    const std::vector<Job<>> jobs = start(runtime, 1'000'000);
    EXPECT_TRUE(eventually([&] { return steps_taken_ > round; }));
    EXPECT_FALSE(runtime.shutdown());
    for (const Job<>& job : jobs) EXPECT_TRUE(job.done());
    EXPECT_EQ(items_received_, items_sent_);
  }
}

INSTANTIATE_TEST_SUITE_P(
    , MonitorStress,
    ::testing::Values(RuntimeOptions{.workers = 1}, RuntimeOptions{.workers = 2},
                      RuntimeOptions{.workers = 2, .monitor = {.spare_threads = 1}}),
    [](const auto& setting) {
      return std::to_string(setting.param.workers) + "_workers_" +
             std::to_string(setting.param.monitor.spare_threads) + "_spares";
    });

}  // namespace
}  // namespace netpark::testing_runtime
