#include <netpark/sync/select.hpp>

#include <array>
#include <atomic>
#include <memory>
#include <random>
#include <stdexcept>
#include <variant>
#include <vector>

#include <netpark/sync/channel.hpp>
#include <netpark/sync/event.hpp>
#include <netpark/sync/semaphore.hpp>
#include <netpark/sync/ticker.hpp>

#include "support/runtime_helpers.hpp"

namespace netpark::testing_runtime {
namespace {

template <class Variant>
bool was_interrupted_by(Errc reason, const Variant& winner) {
  return std::visit([reason](const auto& result) { return !result && result.error() == reason; },
                    winner);
}

TEST(Select, GivesTheFirstOperationToFinishByPosition) {
  simulate([]() -> Task<> {
    const Channel<int> channel;
    go([channel]() -> Task<> { (void)co_await channel.send(co_await after(2s, 7)); });
    EXPECT_EQ((co_await select(channel.receive(), sleep(1s))).index(), 1U);
    const auto received = co_await select(channel.receive(), sleep(1h));
    EXPECT_TRUE(gave(7, std::get<0>(received)));
    EXPECT_EQ(stats().timers, 0U);
    go([channel] { channel.close(); });
    const auto closed = co_await select(channel.receive(), sleep(1h));
    EXPECT_TRUE(failed_with(Errc::closed, std::get<0>(closed)));
  });
}

TEST(Select, ChoosesEvenlyAmongReadyBranches) {
  std::array<int, 3> wins{};
  simulate([&wins]() -> Task<> {
    Event event;
    event.set();
    Semaphore semaphore(1);
    for (int round = 0; round < 3000; ++round) {
      const auto winner = co_await select(event.wait(), semaphore.acquire(), sleep(0s));
      ++wins[winner.index()];
    }
  });
  for (const int count : wins) EXPECT_NEAR(count, 1000, 200);  // Nearly 8 standard deviations.
}

TEST(Select, LosersTakeNothingEvenIfTheyBecomeReadyBeforeTheTaskRuns) {
  simulate([]() -> Task<> {
    Event event;
    const Channel<int> inbox(1);
    const Channel<std::unique_ptr<int>> outbox;
    auto item = std::make_unique<int>(1);
    Semaphore semaphore(0);
    auto selecting =
        go(select(event.wait(), inbox.receive(), outbox.send_from(item), semaphore.acquire()));
    co_await let_others_run();

    event.set();
    EXPECT_TRUE(succeeded(inbox.try_send(7)));
    EXPECT_FALSE(outbox.try_receive());
    semaphore.release();
    EXPECT_EQ((co_await selecting).index(), 0U);
    EXPECT_TRUE(gave(7, inbox.try_receive()));
    EXPECT_NE(item, nullptr);
    EXPECT_EQ(semaphore.available(), 1U);
  });
}

TEST(Select, ALosingTickStaysDue) {
  simulate([]() -> Task<> {
    const Clock::time_point start = Clock::now();
    Ticker ticker(2s);
    EXPECT_EQ((co_await select(ticker.tick(), sleep(1s))).index(), 1U);
    EXPECT_TRUE(gave(start + 2s, co_await ticker.tick()));
  });
}

TEST(Select, CannotMeetItself) {
  const Channel<int> channel;
  EXPECT_EQ(simulate([&] { return select(channel.send(1), channel.receive(), sleep(1s)); }).index(),
            2U);
}

TEST(Select, OnceItIsPassedOnKeepsItsChannelsAlive) {
  simulate([]() -> Task<> {
    auto channel = std::make_unique<Channel<int>>(1);
    EXPECT_TRUE(succeeded(channel->try_send(7)));
    auto selecting = go(select(channel->receive(), when(false, channel->send(8))));
    channel.reset();
    const auto winner = co_await selecting;
    EXPECT_TRUE(gave(7, std::get<0>(winner)));
  });
}

TEST(Select, RefusesToBeAwaitedAgain) {
  simulate([]() -> Task<> {
    const Channel<int> channel(1);
    EXPECT_TRUE(succeeded(channel.try_send(7)));
    auto next = select(channel.receive(), sleep(1s));
    EXPECT_EQ((co_await next).index(), 0U);
    EXPECT_THROW((void)co_await next, std::logic_error);
  });
}

TEST(Select, WhenSwitchesABranchOff) {
  simulate([]() -> Task<> {
    const Channel<int> channel(1);
    EXPECT_TRUE(succeeded(channel.try_send(7)));
    for (const bool enabled : {false, true}) {
      const auto winner = co_await select(when(enabled, channel.receive()), sleep(1s));
      EXPECT_EQ(winner.index(), enabled ? 0U : 1U);
    }
  });
}

TEST(Select, WithEveryBranchOffWaitsToBeCancelled) {
  const auto winner = simulate([] { return with_timeout(1h, select(when(false, sleep(1s)))); });
  EXPECT_TRUE(failed_with(Errc::timeout, winner));
}

TEST(Select, CancellationEndsItAndTakesNothing) {
  simulate([]() -> Task<> {
    const Channel<int> channel(1);
    Job<> job = go([channel]() -> Task<> {
      const auto while_waiting = co_await select(channel.receive(), sleep(1h));
      EXPECT_TRUE(was_interrupted_by(Errc::cancelled, while_waiting));
      EXPECT_TRUE(succeeded(channel.try_send(7)));
      const auto while_ready = co_await select(channel.receive(), sleep(1h));
      EXPECT_TRUE(was_interrupted_by(Errc::cancelled, while_ready));
    });
    co_await let_others_run();
    job.cancel();
    co_await job;
    EXPECT_TRUE(gave(7, channel.try_receive()));
  });
}

TEST(Select, AJobThatLosesOrIsInterruptedRunsOn) {
  simulate([]() -> Task<> {
    const Stopwatch stopwatch;
    Job<int> job = go(after(1min, 7));
    EXPECT_EQ((co_await select(job, sleep(1s))).index(), 1U);
    EXPECT_TRUE(failed_with(Errc::timeout, co_await with_timeout(1s, select(job, sleep(1h)))));
    const auto winner = co_await select(job, sleep(1h));
    EXPECT_TRUE(gave(7, std::get<0>(winner)));
    EXPECT_EQ(stopwatch.elapsed(), 1min);
    EXPECT_THROW((void)co_await select(job, sleep(1h)), std::logic_error);
  });
}

TEST(Select, OverARangeOfJobsGivesEachAsItEnds) {
  simulate([]() -> Task<> {
    std::vector<Job<int>> jobs;
    for (const int seconds : {3, 1, 2}) jobs.push_back(go(after(seconds * 1s, seconds)));
    for (const int expected : {1, 2, 3}) {
      const auto winner = co_await select(jobs);
      EXPECT_TRUE(gave(expected, winner.value));
      jobs.erase(jobs.begin() + static_cast<std::ptrdiff_t>(winner.index));
    }
    EXPECT_THROW((void)co_await select(jobs), std::logic_error);
  });
}

TEST(Select, OverARangeOfOperationsGivesTheIndex) {
  const std::vector<Channel<int>> channels(20);
  const auto receives = [&channels] {
    std::vector<ReceiveOperation<int>> operations;
    operations.reserve(channels.size());
    for (const Channel<int>& channel : channels) operations.push_back(channel.receive());
    return operations;
  };
  simulate([&]() -> Task<> {
    EXPECT_FALSE(co_await try_select(receives()));
    go(channels[13].send(7));
    const auto winner = co_await select(receives());
    EXPECT_EQ(winner.index, 13U);
    EXPECT_TRUE(gave(7, winner.value));
  });
}

TEST(TrySelect, NeverWaitsAndLeavesNoBranchBehind) {
  simulate([]() -> Task<> {
    const Stopwatch stopwatch;
    const Channel<int> channel(1);
    // More rounds than a task's budget, so that some begin with a yield.
    for (int round = 0; round < 300; ++round) {
      EXPECT_FALSE(co_await try_select(channel.receive(), sleep(1ns)));
      EXPECT_TRUE(succeeded(channel.try_send(round)));
      const auto winner = co_await try_select(channel.receive(), sleep(1ns));
      EXPECT_TRUE(gave(round, std::get<0>(winner.value())));
    }
    EXPECT_EQ(stopwatch.elapsed(), 0s);
  });
}

/// Traders offer numbered items and take them on the same two rendezvous channels.
class SelectMeetingSelect : public ::testing::Test {
 protected:
  static constexpr std::size_t traders = 4;
  static constexpr std::size_t items = 4000;

  /// Ends when it has no item left to offer, or when it is cancelled.
  Task<> trade(std::size_t trader, Clock::duration longest_wait) {
    std::mt19937_64 random(trader);
    const Channel<std::size_t>& outbox = channels_[trader % 2];
    for (std::size_t item = trader; item < items && check_cancellation();) {
      const auto limit = longest_wait / static_cast<int>(1 + (random() % 30));
      const auto winner = co_await select(outbox.send(item), channels_[0].receive(),
                                          channels_[1].receive(), sleep(limit));
      if (winner.index() == 0 && std::get<0>(winner)) {
        ++sent_[item];
        item += traders;
      }
      if (winner.index() == 1) note_received(std::get<1>(winner));
      if (winner.index() == 2) note_received(std::get<2>(winner));
    }
  }

  Task<> take_leftovers() {
    while (check_cancellation()) {
      const auto winner = co_await select(channels_[0].receive(), channels_[1].receive());
      std::visit([this](const Result<std::size_t>& item) { note_received(item); }, winner);
    }
  }

  void note_received(const Result<std::size_t>& item) {
    if (item) ++received_[*item];
  }

  void expect_every_item_once(Clock::duration longest_wait) {
    Runtime runtime(pinned(traders));
    std::vector<Job<>> jobs(traders - 1);
    for (std::size_t trader = 1; trader < traders; ++trader) {
      jobs[trader - 1] = runtime.go_on(trader, trade(trader, longest_wait));
    }
    runtime.go_on(0, take_leftovers());
    wait(trade(0, longest_wait));
    for (Job<>& job : jobs) wait(job);
    runtime.shutdown();
    for (std::size_t item = 0; item < items; ++item) ASSERT_EQ(received_[item], 1) << item;
  }

  std::array<Channel<std::size_t>, 2> channels_{Channel<std::size_t>(), Channel<std::size_t>()};
  std::array<std::atomic<int>, items> sent_{};
  std::array<std::atomic<int>, items> received_{};
};

TEST_F(SelectMeetingSelect, HandsOverEveryItemOnce) { expect_every_item_once(1000h); }

TEST_F(SelectMeetingSelect, HandsOverEveryItemOnceWhileTimersRace) { expect_every_item_once(60us); }

TEST_F(SelectMeetingSelect, AnItemIsSentExactlyIfItIsReceivedWhileCancellationRaces) {
  for (int round = 0; round < 100; ++round) {
    Runtime runtime(pinned(traders));
    for (std::size_t trader = 0; trader < traders; ++trader) {
      runtime.go_on(trader, trade(trader, 1000h));
    }
    runtime.shutdown(round * 10us);
  }
  for (std::size_t item = 0; item < items; ++item) ASSERT_EQ(received_[item], sent_[item]) << item;
}

}  // namespace
}  // namespace netpark::testing_runtime
