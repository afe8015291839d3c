// Mutex, Semaphore and Event.

#include <atomic>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <netpark/sync/event.hpp>
#include <netpark/sync/mutex.hpp>
#include <netpark/sync/semaphore.hpp>

#include "support/runtime_helpers.hpp"

namespace netpark::testing_runtime {
namespace {

TEST(Mutex, GoesToTasksInTheOrderThatTheyAsked) {
  Mutex mutex;
  std::vector<int> order;
  const auto take_turn = [&](int index) -> Task<> {
    const Mutex::Guard guard = co_await mutex.lock();
    order.push_back(index);
  };
  simulate([&]() -> Task<> {
    Mutex::Guard guard = co_await mutex.lock();
    for (int index = 0; index < 3; ++index) go(take_turn(index));
    co_await let_others_run();
    go(take_turn(3));
    co_await let_others_run();
    guard.unlock();
    co_await let_others_run();
  });
  EXPECT_EQ(order, (std::vector{0, 1, 2, 3}));
  EXPECT_TRUE(mutex.try_lock());
}

TEST(Mutex, AWaiterThatLosesToARunningTaskIsHandedItNext) {
  Mutex mutex;
  std::string order;
  const auto hold = [&](char name, int times) -> Task<> {
    for (int round = 0; round < times; ++round) {
      const Mutex::Guard guard = co_await mutex.lock();
      order += name;
      (void)co_await sleep(1s);
    }
  };
  simulate([&]() -> Task<> {
    auto greedy = go(hold('g', 5));
    co_await let_others_run();
    auto first = go(hold('a', 1));
    co_await let_others_run();
    co_await hold('b', 1);
    co_await greedy;
  });
  EXPECT_EQ(order, "ggabggg");
}

TEST(Mutex, LockIgnoresCancellation) {
  simulate([]() -> Task<> {
    Mutex mutex;
    std::optional<Mutex::Guard> held = mutex.try_lock();
    Job<Mutex::Guard> waiter = go(mutex.lock());
    co_await let_others_run();
    waiter.cancel();
    co_await let_others_run();
    EXPECT_FALSE(waiter.done());
    held.reset();
    const Mutex::Guard guard = co_await waiter;
    EXPECT_FALSE(mutex.try_lock());
  });
}

TEST(Mutex, ExcludesWorkersAndPlainThreadsAcrossAwaits) {
  constexpr int each = 3000;
  Mutex mutex;
  int count = 0;
  const auto increment = [&]() -> Task<> {
    for (int round = 0; round < each; ++round) {
      const Mutex::Guard guard = co_await mutex.lock();
      const int before = count;
      if (round % 4 == 0) (void)co_await yield();
      count = before + 1;
    }
  };
  Runtime runtime(pinned(2));
  for (std::size_t task = 0; task < 4; ++task) runtime.go_on(task % 2, increment);
  wait(increment());
  EXPECT_TRUE(runtime.shutdown(patience));
  EXPECT_EQ(count, 5 * each);
}

TEST(Semaphore, APermitComesBackOnceUnlessItIsForgotten) {
  Semaphore semaphore(3);
  {
    Semaphore::Permit permit = wait(semaphore.acquire(2)).value();
    EXPECT_FALSE(semaphore.try_acquire(2));
    permit = semaphore.try_acquire().value();
    EXPECT_EQ(semaphore.available(), 2U);
    permit.release();
  }
  EXPECT_EQ(semaphore.available(), 3U);
  semaphore.try_acquire().value().forget();
  EXPECT_EQ(semaphore.available(), 2U);
  semaphore.release(5);
  EXPECT_EQ(semaphore.available(), 7U);
}

TEST(Semaphore, ALargeRequestHoldsUpLaterOnesUntilItGivesUp) {
  simulate([]() -> Task<> {
    Semaphore semaphore(1);
    const Stopwatch stopwatch;
    auto large = go(with_timeout(1s, semaphore.acquire(2)));
    co_await let_others_run();
    EXPECT_FALSE(semaphore.try_acquire());
    EXPECT_TRUE(succeeded(co_await semaphore.acquire()));
    EXPECT_EQ(stopwatch.elapsed(), 1s);
    EXPECT_TRUE(failed_with(Errc::timeout, co_await large));
    EXPECT_EQ(semaphore.available(), 1U);
  });
}

TEST(Semaphore, NeitherLosesNorInventsPermitsUnderRacingTimeouts) {
  constexpr std::size_t permits = 3;
  Semaphore semaphore(permits);
  std::atomic<std::size_t> held{0};
  const auto contend = [&](unsigned seed) -> Task<> {
    std::mt19937 random(seed);
    for (int round = 0; round < 1000; ++round) {
      const std::size_t count = 1 + (random() % permits);
      const auto permit = co_await with_timeout(random() % 50 * 1us, semaphore.acquire(count));
      if (!permit) continue;
      EXPECT_LE(held += count, permits);
      (void)co_await yield();
      held -= count;
    }
  };
  Runtime runtime(pinned(3));
  for (unsigned task = 0; task < 6; ++task) runtime.go_on(task % 3, contend(task));
  EXPECT_TRUE(runtime.shutdown(patience));
  EXPECT_EQ(semaphore.available(), permits);
}

TEST(Event, SetEndsEveryWaitEvenIfResetFollowsAtOnce) {
  simulate([]() -> Task<> {
    Event event;
    auto first = go(event.wait());
    auto second = go(event.wait());
    co_await let_others_run();
    event.set();
    event.reset();
    EXPECT_TRUE(succeeded(co_await first));
    EXPECT_TRUE(succeeded(co_await second));
    EXPECT_TRUE(failed_with(Errc::timeout, co_await with_timeout(1s, event.wait())));
  });
}

TEST(Event, StaysSet) {
  Event event;
  EXPECT_FALSE(event.is_set());
  event.set();
  EXPECT_TRUE(succeeded(wait(event.wait())));
  EXPECT_TRUE(event.is_set());
}

// The waiter's frame, and the event in it, are freed while the other thread may still be in `set`.
TEST(Event, MayBeDestroyedByTheTaskThatItWakes) {
  const auto wait_once = []() -> Task<Result<void>> {
    Event event;
    go_on(1, [&event] { event.set(); });
    co_return co_await event.wait();
  };
  const auto repeat = [&wait_once]() -> Task<> {
    for (int round = 0; round < 3000; ++round) EXPECT_TRUE(succeeded(co_await wait_once()));
  };
  run(repeat, pinned(2));
}

}  // namespace
}  // namespace netpark::testing_runtime
