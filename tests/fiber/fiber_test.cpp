#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <memory>
#include <new>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <netpark/fiber.hpp>

namespace netpark {
namespace {

using namespace std::chrono_literals;

constexpr RuntimeOptions simulated{.virtual_clock = true};

/// Through a volatile pointer, because the compiler takes a thread's id for a constant.
std::thread::id current_thread() {
  static std::thread::id (*const volatile get_id)() = [] { return std::this_thread::get_id(); };
  return get_id();
}

int sum_while_waiting(int depth) {
  EXPECT_TRUE(wait(sleep(1s)));
  if (depth == 0) return 0;
  const int below = sum_while_waiting(depth - 1);
  EXPECT_TRUE(wait(yield()));
  return below + depth;
}

Task<int> double_later(int number) {
  (void)co_await sleep(1s);
  co_return 2 * number;
}

TEST(Fiber, WaitsAtAnyDepth) { EXPECT_EQ(run(fiber(sum_while_waiting, 50), simulated), 1275); }

TEST(Fiber, OwnsItsArgumentsAndGivesItsValue) {
  const auto increment = [](std::unique_ptr<int> number) {
    ++*number;
    return number;
  };
  EXPECT_EQ(*wait(go_fiber(increment, std::make_unique<int>(41))), 42);
}

TEST(Fiber, CallsAMethod) {
  struct Greeter {
    [[nodiscard]] std::string greet(const std::string& name) const { return greeting + name; }
    std::string greeting;
  };
  EXPECT_EQ(wait(go_fiber(&Greeter::greet, Greeter{"hello, "}, "you")), "hello, you");
}

TEST(Fiber, WaitsForTasksJobsAndOtherFibers) {
  const auto body = [] {
    return wait(double_later(1)) + wait(go(double_later(10))) +
           wait(fiber([] { return wait(double_later(100)); }));
  };
  EXPECT_EQ(run(fiber(body), simulated), 222);
}

TEST(Fiber, Selects) {
  const Channel<int> silent;
  const auto body = [&] { return wait(select(silent.receive(), sleep(1h))).index(); };
  EXPECT_EQ(run(fiber(body), simulated), 1);
}

TEST(Fiber, DoesNotLetACoroutineThatItAwaitsCallWait) {
  const auto coroutine = []() -> Task<> {
    (void)wait(yield());
    co_return;
  };
  EXPECT_THROW(run(fiber([&] { wait(coroutine()); })), std::logic_error);
}

TEST(Fiber, DestroysItsArgumentsWhereTheyMayWait) {
  const Channel<int> goodbyes(1);
  const auto say_goodbye = [](const Channel<int>* to) { EXPECT_TRUE(wait(to->send(7))); };
  std::unique_ptr<const Channel<int>, decltype(say_goodbye)> argument(&goodbyes);
  run(fiber([](const auto& /*unused*/) {}, std::move(argument)));
  EXPECT_EQ(goodbyes.try_receive(), 7);
}

TEST(Fiber, ThatIsNeverAwaitedNeverRuns) {
  const auto runs = std::make_shared<int>(0);
  (void)fiber([runs] { ++*runs; });
  EXPECT_EQ(*runs, 0);
  EXPECT_EQ(runs.use_count(), 1);
}

TEST(Fiber, GetsTheStackThatItAsksFor) {
  const auto use_megabyte = [] {
    std::array<volatile char, 1 << 20> bytes{};
    bytes.front() = 1;
    bytes.back() = 2;
    return bytes.front() + bytes.back();
  };
  EXPECT_EQ(wait(go_fiber({.stack_size = 2 << 20}, use_megabyte)), 3);
  EXPECT_EQ(wait(fiber({.stack_size = 2 << 20}, use_megabyte)), 3);
}

TEST(Fiber, RefusesAnImpossibleStackToItsStarter) {
  EXPECT_THROW(go_fiber({.stack_size = (std::size_t{1} << 30) + 1}, [] {}), std::bad_alloc);
  EXPECT_THROW(go_fiber({.stack_size = ~std::size_t{0}}, [] {}), std::bad_alloc);
}

TEST(Fiber, ShowsInADumpWithItsWaitAndWhereItStarted) {
  const auto body = [] {
    go_fiber([] { (void)wait(sleep({})); });
    EXPECT_TRUE(wait(sleep(3s)));
    return dump_tasks();
  };
  EXPECT_THAT(run(fiber(body), simulated),
              testing::ContainsRegex("waiting in sleep for 3000 ms\n.*started at .*fiber_test"));
}

TEST(FiberCancellation, EndsTheCurrentWaitAndLaterOnes) {
  const auto body = [] {
    auto job = go_fiber([] { return std::pair(wait(sleep({})), wait(sleep({}))); });
    EXPECT_TRUE(wait(sleep(1s)));
    job.cancel();
    return wait(job);
  };
  const auto [current, later] = run(fiber(body), simulated);
  EXPECT_EQ(current.error(), Errc::cancelled);
  EXPECT_EQ(later.error(), Errc::cancelled);
}

TEST(FiberCancellation, ATimeoutCutsOffAnAwaitedFiber) {
  const auto body = [] {
    return wait(with_timeout(1s, fiber([] { return wait(sleep({})).has_value(); })));
  };
  const Result<bool> outcome = run(fiber(body), simulated);
  ASSERT_FALSE(outcome);
  EXPECT_EQ(outcome.error(), Errc::timeout);
}

TEST(FiberCancellation, IsInheritedFromTheStart) {
  const Result<void> outcome = wait(with_timeout(0s, fiber(check_cancellation)));
  ASSERT_FALSE(outcome);
  EXPECT_EQ(outcome.error(), Errc::timeout);
}

TEST(FiberCancellation, AGroupCancelsAndJoinsItsFibersWhenOneFails) {
  std::atomic<int> cancelled = 0;
  const auto body = [&](Group& group) -> Task<> {
    for (int index = 0; index < 8; ++index) {
      group.go(fiber([&] { cancelled += wait(sleep({})).error() == Errc::cancelled ? 1 : 0; }));
    }
    group.go(fiber([]() -> Result<void> { return std::unexpected(Error(std::errc::io_error)); }));
    co_return;
  };
  EXPECT_EQ(run(with_group(body), {.workers = 2}).error(), std::errc::io_error);
  EXPECT_EQ(cancelled, 8);
}

TEST(FiberCancellation, AShieldCoversAnAwaitedFiberDuringShutdown) {
  bool said_goodbye = false;
  const auto goodbye = [&said_goodbye] { said_goodbye = wait(sleep(1s)).has_value(); };
  const auto handler = [&]() -> Task<> {
    (void)co_await sleep({});
    EXPECT_TRUE(co_await shielded(1min, fiber(goodbye)));
  };
  run([&] { go(handler); }, simulated);
  EXPECT_TRUE(said_goodbye);
}

TEST(FiberCancellation, AShutdownUnwindsEveryFiber) {
  const auto held = std::make_shared<int>();
  Runtime runtime({.workers = 2});
  for (int index = 0; index < 8; ++index) {
    runtime.go(fiber([held] { EXPECT_EQ(wait(sleep({})).error(), Errc::cancelled); }));
  }
  EXPECT_FALSE(runtime.shutdown());
  EXPECT_EQ(held.use_count(), 1);
}

TEST(FiberThreads, FibersAreSpreadOverTheWorkersAndStayThere) {
  const Channel<int> shared(1);
  Event all_started;  // One that had ended would leave its worker the emptiest again.
  const auto trade = [&] {
    const std::thread::id first = current_thread();
    EXPECT_TRUE(wait(all_started.wait()));
    for (int round = 0; round < 200; ++round) {
      EXPECT_TRUE(wait(shared.send(round)));
      EXPECT_TRUE(wait(shared.receive()));
      EXPECT_EQ(current_thread(), first);
    }
    return first;
  };
  const auto body = [&] {
    std::vector<Job<std::thread::id>> jobs(8);
    for (auto& job : jobs) job = go_fiber(trade);
    all_started.set();
    std::set<std::thread::id> threads;
    for (auto& job : jobs) threads.insert(wait(job));
    return threads.size();
  };
  EXPECT_EQ(run(fiber(body), {.workers = 2}), 2);
}

TEST(FiberThreads, PinnedSchedulingKeepsAFiberOnTheWorkerThatStartsIt) {
  Runtime runtime({.workers = 2, .scheduling = Scheduling::pinned});
  for (const std::size_t worker : {1U, 1U, 0U, 0U}) {
    EXPECT_EQ(wait(runtime.go_on(worker, fiber(worker_index))), worker);
  }
}

TEST(FiberTakeOver, CoroutinesRunBesideAStuckFiberWhichThenGoesOn) {
  std::atomic<bool> rescued = false;
  Runtime runtime({.workers = 1});
  const auto get_stuck = [&] {
    const std::thread::id first = current_thread();
    for (int round = 0; round < 5; ++round) {
      rescued = false;
      go([&] { rescued = true; });  // Only a spare can run it.
      while (!rescued) std::this_thread::yield();
      EXPECT_TRUE(wait(sleep(100us)));
      EXPECT_EQ(current_thread(), first);
    }
  };
  wait(runtime.go(fiber(get_stuck)));
  EXPECT_GE(runtime.stats().take_overs, 5);
}

TEST(FiberTakeOver, ASpareSleepsThroughFibersThatItCannotRun) {
  constexpr unsigned fibers = 100;
  std::atomic<unsigned> ran = 0;
  const auto start_while_stuck = [&] {
    const Job<> rescued = go([] {});
    while (!rescued.done()) std::this_thread::yield();
    const auto polls_before = stats().polls;
    for (unsigned started = 0; started < fibers; ++started) {
      go_fiber([&ran] { ++ran; });
      std::this_thread::sleep_for(200us);
    }
    EXPECT_LT(stats().polls - polls_before, fibers / 2);
  };
  Runtime runtime({.workers = 1});
  wait(runtime.go(start_while_stuck));
  EXPECT_TRUE(runtime.shutdown(20s));
  EXPECT_EQ(ran, fibers);
}

TEST(FiberTakeOver, ASpareNeitherResumesNorStartsAFiber) {
  const Channel<int> wake_up(1);
  std::atomic<bool> spare_is_done = false;
  Job<std::thread::id> newcomer;
  const auto on_spare = [&]() -> Task<> {
    newcomer = go_fiber(current_thread);
    EXPECT_TRUE(wake_up.try_send(1));
    (void)co_await sleep(5ms);  // The spare's chance to get it wrong.
    spare_is_done = true;
  };
  const auto body = [&] {
    const std::thread::id founder = current_thread();
    auto sleeper = go_fiber([&] {
      EXPECT_TRUE(wait(wake_up.receive()));
      return current_thread();
    });
    EXPECT_TRUE(wait(yield()));
    auto helper = go(on_spare());
    while (!spare_is_done) std::this_thread::yield();
    wait(helper);
    EXPECT_EQ(wait(sleeper), founder);
    EXPECT_EQ(wait(newcomer), founder);
  };
  run(fiber(body), {.workers = 1});
}

}  // namespace
}  // namespace netpark
