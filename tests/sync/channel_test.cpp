#include <netpark/sync/channel.hpp>
#include <netpark/sync/select.hpp>

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <thread>
#include <vector>

#include <netpark/sync/oneshot.hpp>

#include "support/runtime_helpers.hpp"

namespace netpark::testing_runtime {
namespace {

constexpr std::errc would_block = std::errc::operation_would_block;

TEST(Channel, ARendezvousSendWaitsForItsReceiver) {
  simulate([]() -> Task<> {
    const Channel<int> channel;
    auto sender = go(channel.send(7));
    co_await let_others_run();
    EXPECT_FALSE(sender.done());
    EXPECT_EQ(channel.size(), 0U);
    EXPECT_TRUE(gave(7, co_await channel.receive()));
    EXPECT_TRUE(succeeded(co_await sender));
  });
}

TEST(Channel, GivesBufferedItemsAndThenThoseOfWaitingSendersInOrder) {
  simulate([]() -> Task<> {
    const Channel<int> channel(3);
    for (int item = 0; item < 10; ++item) go(channel.send(item));
    co_await let_others_run();
    EXPECT_EQ(channel.size(), channel.capacity());
    for (int item = 0; item < 10; ++item) EXPECT_TRUE(gave(item, co_await channel.receive()));
  });
}

TEST(Channel, ServesWaitingReceiversInOrder) {
  simulate([]() -> Task<> {
    const Channel<int> channel;
    auto first = go(channel.receive());
    auto second = go(channel.receive());
    co_await let_others_run();
    EXPECT_TRUE(succeeded(channel.try_send(1)));
    EXPECT_TRUE(succeeded(channel.try_send(2)));
    EXPECT_TRUE(gave(1, co_await first));
    EXPECT_TRUE(gave(2, co_await second));
  });
}

TEST(Channel, CloseWakesWaitingSendersAndKeepsWhatIsBuffered) {
  simulate([]() -> Task<> {
    const Channel<int> channel(1);
    EXPECT_TRUE(succeeded(co_await channel.send(1)));
    auto sender = go(channel.send(2));
    co_await let_others_run();
    channel.close();
    channel.close();
    EXPECT_TRUE(channel.is_closed());
    EXPECT_TRUE(failed_with(Errc::closed, co_await sender));
    EXPECT_TRUE(gave(1, co_await channel.receive()));
    EXPECT_TRUE(failed_with(Errc::closed, co_await channel.send(3)));
    EXPECT_TRUE(failed_with(Errc::closed, co_await channel.receive()));
  });
}

TEST(Channel, CloseWakesAReceiverThatOutlivesEveryHandle) {
  simulate([]() -> Task<> {
    auto channel = std::make_unique<Channel<int>>();
    auto receiver = go(channel->receive());
    co_await let_others_run();
    channel->close();
    channel.reset();
    EXPECT_TRUE(failed_with(Errc::closed, co_await receiver));
  });
}

TEST(Channel, TryOperationsNeverWait) {
  const Channel<int> channel(1);
  EXPECT_TRUE(failed_with(would_block, channel.try_receive()));
  EXPECT_TRUE(succeeded(channel.try_send(1)));
  EXPECT_TRUE(failed_with(would_block, channel.try_send(2)));
  EXPECT_TRUE(gave(1, channel.try_receive()));
  channel.close();
  EXPECT_TRUE(failed_with(Errc::closed, channel.try_send(3)));
  EXPECT_TRUE(failed_with(Errc::closed, channel.try_receive()));
}

TEST(Channel, AMoveOnlyItemStaysWithItsSenderUntilItIsSent) {
  const Channel<std::unique_ptr<int>> channel(1);
  EXPECT_TRUE(succeeded(wait(channel.send(std::make_unique<int>(1)))));
  auto item = std::make_unique<int>(2);
  EXPECT_TRUE(failed_with(Errc::timeout, wait(with_timeout(1ms, channel.send_from(item)))));
  EXPECT_EQ(*channel.try_receive().value(), 1);
  ASSERT_NE(item, nullptr);
  EXPECT_TRUE(succeeded(wait(channel.send_from(item))));
  EXPECT_EQ(item, nullptr);
  EXPECT_EQ(*wait(channel.receive()).value(), 2);
}

TEST(Channel, DestroysItsBufferedItemsWithTheLastHandle) {
  const auto item = std::make_shared<int>();
  {
    const Channel<std::shared_ptr<int>> channel(2);
    EXPECT_TRUE(succeeded(channel.try_send(item)));
    EXPECT_EQ(item.use_count(), 2);
  }
  EXPECT_EQ(item.use_count(), 1);
}

TEST(Channel, ACancelledReceiveTakesNothingUnlessItHasItsItemAlready) {
  simulate([]() -> Task<> {
    const Channel<int> channel(1);
    auto receiver = go(channel.receive());
    co_await let_others_run();
    EXPECT_TRUE(succeeded(channel.try_send(1)));
    receiver.cancel();
    EXPECT_TRUE(gave(1, co_await receiver));

    EXPECT_TRUE(succeeded(channel.try_send(2)));
    EXPECT_TRUE(failed_with(Errc::timeout, co_await with_timeout(0s, channel.receive())));
    EXPECT_TRUE(gave(2, channel.try_receive()));
  });
}

struct Letter {
  const Channel<Letter> reply_to;
};

TEST(Channel, AnItemMayHoldTheChannelThatCarriesIt) {
  const Channel<Letter> inbox(1);
  EXPECT_TRUE(succeeded(inbox.try_send(Letter{inbox})));
  EXPECT_TRUE(inbox.try_receive().value().reply_to == inbox);
}

/// From 1 to 512 microseconds, so that on any machine some waits time out and some succeed.
Clock::duration random_limit(std::mt19937& random) { return 1us * (1 << (random() % 10)); }

Task<> send_impatiently(Channel<int> channel, int first, int count) {
  std::mt19937 random(static_cast<unsigned>(first));
  for (int item = first; item < first + count;) {
    if (co_await with_timeout(random_limit(random), channel.send(item))) ++item;
  }
}

Task<std::vector<int>> receive_impatiently(Channel<int> channel, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<int> items;
  for (;;) {
    const Result<int> item = co_await with_timeout(random_limit(random), channel.receive());
    if (item) items.push_back(*item);
    if (!item && item.error() == Errc::closed) co_return items;
  }
}

class ChannelOfCapacity : public ::testing::TestWithParam<std::size_t> {};

TEST_P(ChannelOfCapacity, DeliversEveryItemOnceBetweenWorkersAndThreadsWhoseTimeoutsRace) {
  constexpr int each = 1500;
  const Channel<int> channel(GetParam());
  Runtime runtime(pinned(3));
  auto receiver = runtime.go_on(0, receive_impatiently(channel, 1));
  std::vector<int> items;
  std::jthread receiving_thread([&] { items = wait(receive_impatiently(channel, 2)); });
  auto first_sender = runtime.go_on(1, send_impatiently(channel, 0, each));
  auto second_sender = runtime.go_on(2, send_impatiently(channel, each, each));
  wait(send_impatiently(channel, 2 * each, each));
  wait(first_sender);
  wait(second_sender);
  channel.close();
  receiving_thread.join();

  for (const int item : wait(receiver)) items.push_back(item);
  std::ranges::sort(items);
  std::vector<int> expected(3 * each);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(items, expected);
}

INSTANTIATE_TEST_SUITE_P(, ChannelOfCapacity, ::testing::Values(0U, 1U, 16U),
                         ::testing::PrintToStringParamName());

TEST(Oneshot, CarriesOnlyTheFirstValue) {
  const Oneshot<int> reply;
  EXPECT_TRUE(failed_with(would_block, reply.try_receive()));
  EXPECT_TRUE(succeeded(reply.send(1)));
  EXPECT_TRUE(failed_with(Errc::closed, reply.send(2)));
  reply.close();
  EXPECT_TRUE(gave(1, wait(reply.receive())));
  EXPECT_TRUE(failed_with(Errc::closed, wait(reply.receive())));
}

TEST(Oneshot, CloseSaysThatNoValueWillCome) {
  simulate([]() -> Task<> {
    const Oneshot<int> reply;
    go([reply] { reply.close(); });
    EXPECT_TRUE(failed_with(Errc::closed, co_await reply.receive()));
    EXPECT_TRUE(failed_with(Errc::closed, reply.send(1)));
  });
}

TEST(Oneshot, ItsReceiverMayDestroyTheHandleThatTheSenderIsStillUsing) {
  Runtime runtime(pinned(1));
  for (int round = 0; round < 2000; ++round) {
    const auto reply = std::make_unique<Oneshot<int>>();
    runtime.go([&borrowed = *reply, round] { EXPECT_TRUE(succeeded(borrowed.send(round))); });
    ASSERT_TRUE(gave(round, wait(reply->receive())));
  }
}

// With its budget spent, a task yields before its operation starts.
TEST(Channel, OutlivesItsLastHandleUnderAnOperationThatHasYetToStart) {
  const auto send_as_handle_goes = [](bool selects) -> Task<> {
    const auto kept = std::make_shared<int>();
    std::optional<Channel<std::shared_ptr<int>>> channel(1);
    EXPECT_TRUE(channel->try_send(kept));
    auto dropping = go([&] {
      channel->close();
      channel.reset();
      EXPECT_EQ(kept.use_count(), 2) << "the channel is gone";
    });
    detail::this_thread.budget = 0;
    if (selects) {
      EXPECT_TRUE(failed_with(Errc::closed, std::get<0>(co_await select(channel->send({})))));
    } else {
      EXPECT_TRUE(failed_with(Errc::closed, co_await channel->send({})));
    }
    co_await dropping;
  };
  simulate(send_as_handle_goes(false));
  simulate(send_as_handle_goes(true));
}

}  // namespace
}  // namespace netpark::testing_runtime
