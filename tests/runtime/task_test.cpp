// Tasks, and the jobs that `go` makes of them.

#include <netpark/runtime/task.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include <netpark/runtime/job.hpp>

#include "support/runtime_helpers.hpp"

namespace netpark::testing_runtime {
namespace {

constexpr int million = 1'000'000;

Task<int> add(int left, int right) { co_return left + right; }

Task<std::unique_ptr<int>> pass_on(std::unique_ptr<int> value) { co_return std::move(value); }

Task<> count_run(std::shared_ptr<int> runs) {
  ++*runs;
  co_return;
}

Task<> throw_after(Clock::duration delay) {
  (void)co_await sleep(delay);
  throw std::runtime_error("out of cheese");
}

Task<std::uintptr_t> stack_position(int depth) {
  if (depth == 0) co_return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  co_return co_await stack_position(depth - 1);
}

TEST(Task, DoesNothingUntilItIsRun) {
  const auto runs = std::make_shared<int>(0);
  Task<> task = count_run(runs);
  EXPECT_EQ(*runs, 0);
  simulate(std::move(task));
  EXPECT_EQ(*runs, 1);
}

TEST(Task, ReleasesItsArgumentsIfItNeverRuns) {
  const auto runs = std::make_shared<int>(0);
  (void)count_run(runs);
  EXPECT_EQ(runs.use_count(), 1);
  EXPECT_EQ(*runs, 0);
}

TEST(Task, CarriesMoveOnlyValues) {
  const auto value = simulate([]() -> Task<std::unique_ptr<int>> {
    auto awaited = co_await pass_on(std::make_unique<int>(7));
    co_return co_await go(pass_on(std::move(awaited)));
  });
  EXPECT_EQ(*value, 7);
}

TEST(Task, RethrowsInWhoeverAwaitsIt) {
  simulate([]() -> Task<> {
    EXPECT_THROW(co_await throw_after(1s), std::runtime_error);
    EXPECT_THROW(co_await go(throw_after(1s)), std::runtime_error);
  });
  EXPECT_THROW(simulate(throw_after(1s)), std::runtime_error);
}

TEST(Task, RunsOnlyOnce) {
  simulate([]() -> Task<> {
    Task<int> task = add(1, 2);
    EXPECT_EQ(co_await task, 3);
    EXPECT_THROW(co_await task, std::logic_error);
  });
}

TEST(Task, AMillionNestedAwaitsGrowNoStack) {
  simulate([]() -> Task<> {
    const std::uintptr_t shallow = co_await stack_position(0);
    EXPECT_EQ(co_await stack_position(million), shallow);
  });
}

TEST(Task, AMillionSequentialAwaitsGrowNoStack) {
  simulate([]() -> Task<> {
    const std::uintptr_t first = co_await stack_position(0);
    std::uintptr_t last = 0;
    for (int round = 0; round < million; ++round) last = co_await stack_position(0);
    EXPECT_EQ(last, first);
  });
}

TEST(Go, KeepsALambdasCapturesForAsLongAsItsTask) {
  simulate([]() -> Task<> {
    auto owned = std::make_shared<int>(7);
    const std::weak_ptr<int> watched = owned;
    Job<int> job = go([value = std::move(owned)]() -> Task<int> {
      (void)co_await sleep(1s);
      co_return *value;
    });
    co_await let_others_run();
    EXPECT_FALSE(watched.expired());
    EXPECT_EQ(co_await job, 7);
    EXPECT_TRUE(watched.expired());
  });
}

TEST(Go, OwnsCopiesOfItsArguments) {
  simulate([]() -> Task<> {
    const auto repeat = [](const std::string& text) -> Task<std::string> { co_return text + text; };
    std::string text = "echo";
    Job<std::string> job = go(repeat, text);
    text = "changed";
    EXPECT_EQ(co_await job, "echoecho");
    EXPECT_EQ(co_await go(repeat, "converted "), "converted converted ");
  });
}

struct Account {
  Task<int> deposit(int amount) { co_return balance += amount; }
  int balance = 0;
};

TEST(Go, CallsAMemberFunctionOnAPointerAReferenceOrACopy) {
  simulate([]() -> Task<> {
    const auto account = std::make_shared<Account>();
    EXPECT_EQ(co_await go(&Account::deposit, account, 1), 1);
    EXPECT_EQ(co_await go(&Account::deposit, account.get(), 2), 3);
    EXPECT_EQ(co_await go(&Account::deposit, *account, 4), 7);
    EXPECT_EQ(co_await go(&Account::deposit, std::ref(*account), 8), 11);
  });
}

TEST(Go, TakesFunctionsPlainCallablesAndOperations) {
  simulate([]() -> Task<> {
    const auto plain = [] { return 7; };
    const auto unbox = [](std::unique_ptr<int> box) { return *box; };
    EXPECT_EQ(co_await go(add, 1, 2), 3);
    EXPECT_EQ(co_await go(plain), 7);
    EXPECT_EQ(co_await go(unbox, std::make_unique<int>(8)), 8);
    EXPECT_TRUE(succeeded(co_await go(sleep(1s))));
  });
}

TEST(Go, OutsideAnyRuntimeUsesTheOneInTheBackground) { EXPECT_EQ(wait(go(add(1, 2))), 3); }

TEST(Job, RunsWithoutBeingAwaited) {
  simulate([]() -> Task<> {
    Job<int> job = go(after(1s, 7));
    EXPECT_FALSE(job.done());
    (void)co_await sleep(2s);
    EXPECT_TRUE(job.done());
    EXPECT_EQ(co_await job, 7);
    EXPECT_THROW(co_await job, std::logic_error);
  });
}

TEST(Job, CancelEndsTheCurrentWaitAndAllLaterOnes) {
  simulate([]() -> Task<> {
    Job<> job = go([]() -> Task<> {
      EXPECT_TRUE(failed_with(Errc::cancelled, co_await sleep(1h)));
      EXPECT_TRUE(failed_with(Errc::cancelled, co_await sleep(0s)));
      EXPECT_TRUE(failed_with(Errc::cancelled, co_await yield()));
      EXPECT_TRUE(failed_with(Errc::cancelled, check_cancellation()));
    });
    co_await let_others_run();
    job.cancel();
    co_await job;
  });
}

TEST(Job, CancellingItsAwaiterCancelsItAndStillWaits) {
  simulate([]() -> Task<> {
    Job<int> slow_to_leave = go([]() -> Task<int> {
      EXPECT_TRUE(failed_with(Errc::cancelled, co_await sleep({})));
      co_return (co_await shielded(1h, after(1min, 7))).value_or(0);
    });
    Job<int> awaiter = go(std::move(slow_to_leave));
    co_await let_others_run();
    const Stopwatch stopwatch;
    awaiter.cancel();
    EXPECT_EQ(co_await awaiter, 7);
    EXPECT_EQ(stopwatch.elapsed(), 1min);
  });
}

Task<bool> chain_of_jobs(int length) {
  if (length == 0) co_return (co_await sleep({})).has_value();
  co_return co_await go(chain_of_jobs(length - 1));
}

TEST(Job, CancellingALongChainOfThemGrowsNoStack) {
  EXPECT_TRUE(failed_with(Errc::timeout,
                          simulate([] { return with_timeout(1s, chain_of_jobs(200'000)); })));
}

TEST(Yield, LetsTheOtherTasksRunFirst) {
  std::string order;
  const auto write_thrice = [&order](char letter) -> Task<> {
    for (int round = 0; round < 3; ++round) {
      order += letter;
      EXPECT_TRUE(succeeded(co_await yield()));
    }
  };
  simulate([&]() -> Task<> {
    go(write_thrice('b'));
    co_await write_thrice('a');
    co_await let_others_run();
  });
  EXPECT_EQ(order, "ababab");
}

Task<> drop_a_job_that_throws(Clock::duration dropped_after) {
  {
    const Job<> job = go(throw_after(1min));
    (void)co_await sleep(dropped_after);
  }
  (void)co_await sleep(1h);
}

TEST(JobDeathTest, AnExceptionThatNobodyCanReceiveEndsTheProcessWithItsMessageAndOrigin) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const char* report =
      "unhandled exception in .*throw_after.*started at .*task_test.cpp:.+: out of cheese";
  EXPECT_DEATH(simulate(drop_a_job_that_throws(1s)), report);
  EXPECT_DEATH(simulate(drop_a_job_that_throws(2min)), report);
}

TEST(Operation, RefusesToBeAwaitedAgain) {
  simulate([]() -> Task<> {
    auto pause = sleep(2s);
    EXPECT_TRUE(failed_with(Errc::timeout, co_await with_timeout(1s, pause)));
    EXPECT_THROW((void)co_await pause, std::logic_error);
  });
  auto turn = yield();
  EXPECT_TRUE(wait(turn));
  EXPECT_THROW((void)wait(turn), std::logic_error);
}

TEST(Job, RefusesToBeAwaitedByItsOwnTask) {
  simulate([]() -> Task<> {
    Job<> job;
    job = go([&job]() -> Task<> { EXPECT_THROW(co_await job, std::logic_error); });
    co_await let_others_run();
    EXPECT_TRUE(job.done());
  });
}

}  // namespace
}  // namespace netpark::testing_runtime
