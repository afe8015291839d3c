#include <netpark/runtime/diagnostics.hpp>

#include <string>

#include <netpark/sync/channel.hpp>

#include "support/runtime_helpers.hpp"

namespace netpark::testing_runtime {
namespace {

Task<> doze() { (void)co_await sleep(1h); }

Task<> await_mail(Channel<int> mail) { (void)co_await mail.receive(); }

TEST(Stats, CountTasksQueuesAndTimers) {
  Runtime runtime({.virtual_clock = true});
  wait(runtime.go([&runtime]() -> Task<> {
    for (int task = 0; task < 10; ++task) go(doze());
    EXPECT_EQ(runtime.stats().queued_tasks, 10U);
    co_await let_others_run();
    const Stats waiting = runtime.stats();
    EXPECT_EQ(waiting.workers, 1U);
    EXPECT_EQ(waiting.tasks, 11U);
    EXPECT_EQ(waiting.queued_tasks, 0U);
    EXPECT_EQ(waiting.timers, 10U);
  }));
  runtime.shutdown();
  const Stats ended = runtime.stats();
  EXPECT_EQ(ended.tasks, 0U);
  EXPECT_EQ(ended.timers, 0U);
  EXPECT_EQ(ended.tasks_started, 11U);
  EXPECT_GT(ended.polls, 0U);
}

TEST(Stats, OfTheProcessAreTheSumOverItsLiveRuntimes) {
  const auto before = stats().workers;
  {
    const Runtime first({.workers = 1});
    const Runtime second({.workers = 2});
    EXPECT_EQ(stats().workers, before + 3);
  }
  EXPECT_EQ(stats().workers, before);
}

TEST(Dump, GroupsTasksByOriginAndWaitWithTheLargestGroupFirst) {
  const std::string dump = simulate([]() -> Task<std::string> {
    const Channel<int> mail;
    for (int task = 0; task < 2; ++task) go(await_mail, mail);
    for (int task = 0; task < 3; ++task) {
      go(doze());
      (void)co_await sleep(1min);
    }
    co_return dump_tasks();
  });
  std::size_t position = 0;
  for (const char* part :
       {"6 tasks in all\n", "3 tasks waiting in sleep for 60 s to 180 s\n", "doze", "started at ",
        "diagnostics_test.cpp:", "2 tasks waiting in receive for 180 s\n", "await_mail",
        "1 task running or ready to run\n"}) {
    position = dump.find(part, position);
    ASSERT_NE(position, std::string::npos) << "no \"" << part << "\" at its place in:\n" << dump;
  }
}

TEST(Dump, IsSafeWhileTasksStartMoveAndEnd) {
  const auto churn = []() -> Task<> {
    while (co_await go(sleep(1us))) (void)co_await go(yield);
  };
  const Channel<int> mail;
  Runtime runtime({.workers = 3, .monitor = {.enabled = false}});
  for (int task = 0; task < 100; ++task) runtime.go(await_mail(mail));
  const auto shows_waiters = [] { return dump_tasks().contains("100 tasks waiting in receive"); };
  ASSERT_TRUE(eventually(shows_waiters));

  for (int task = 0; task < 20; ++task) runtime.go(churn);
  for (int dumps = 0; dumps < 100 || runtime.stats().tasks_started < 10'000; ++dumps) {
    ASSERT_TRUE(shows_waiters());
  }
}

}  // namespace
}  // namespace netpark::testing_runtime
