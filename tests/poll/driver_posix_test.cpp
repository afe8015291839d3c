// The driver by itself, on one thread and with no tasks, so that every order of events is chosen.

#include "poll/driver.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <netpark/base/buffer_pool.hpp>

#include "poll/driver_fixture.hpp"

namespace netpark::poll {
namespace {

/// The parameters are the poller, and whether to use the ring.
class ReadinessDriver : public testing::TestWithParam<std::tuple<std::string_view, bool>> {
 protected:
  static Driver make_driver() { return std::make_from_tuple<Driver>(GetParam()); }

  /// Whether a wait lasts, rather than return at once with an event.
  bool goes_to_sleep() {
    for (int tries = 0; tries < 5; ++tries) {
      const auto start = std::chrono::steady_clock::now();
      driver.wait(2ms);
      if (std::chrono::steady_clock::now() - start >= 2ms) return true;
    }
    return false;
  }

  Finished turn() {
    driver.wait(0s);
    return listed(driver.collect());
  }

  Driver driver = make_driver();
  Link link{driver};
};

TEST_P(ReadinessDriver, AReceiveTakesABufferOnlyOnceBytesAreThere) {
  Operation& receive = link.parked_receive();
  EXPECT_EQ(turn(), Finished());
  EXPECT_EQ(buffer_pool_stats().buffers_in_use, 0U);
  link.arrive("hello");
  ASSERT_EQ(turn(), Finished{&receive});
  EXPECT_EQ(receive.buffer.view(), "hello");
}

TEST_P(ReadinessDriver, AfterAShortReadTheNextWaitsWithoutACall) {
  link.parked_receive();
  link.arrive("short");
  ASSERT_EQ(turn().size(), 1U);
  // kqueue cannot rule out that the read stopped at urgent data.
  EXPECT_EQ(link.parked_receive().attempted, std::get<0>(GetParam()) == "kqueue");
}

TEST_P(ReadinessDriver, AnEventWithNobodyWaitingIsRemembered) {
  ASSERT_TRUE(Driver::cancel(link.descriptor, link.parked_receive()));
  link.arrive("early");
  EXPECT_EQ(turn(), Finished());
  Operation& receive = link.operation(Kind::receive_pooled);
  ASSERT_TRUE(Driver::start_now(receive));
  EXPECT_EQ(receive.buffer.view(), "early");
}

TEST_P(ReadinessDriver, AnOperationCancelledBetweenItsEventAndItsCallTakesNothing) {
  Operation& receive = link.parked_receive();
  link.arrive("kept");
  driver.wait(0s);
  EXPECT_FALSE(Driver::cancel(link.descriptor, receive));
  ASSERT_EQ(turn(), Finished{&receive});
  EXPECT_EQ(receive.status, Status::abandoned);
  EXPECT_EQ(sys::unread_bytes(link.descriptor.handle.get()), 4U);
}

TEST_P(ReadinessDriver, ALateEventDoesNotReachTheNextTenantOfItsSlot) {
  ASSERT_TRUE(Driver::cancel(link.descriptor, link.parked_receive()));
  link.arrive("late");
  Driver::detach(link.descriptor);

  Link tenant(driver);
  ASSERT_EQ(tenant.descriptor.slot, link.descriptor.slot);
  const Operation& receive = tenant.parked_receive();
  EXPECT_EQ(turn(), Finished());
  EXPECT_FALSE(receive.attempted);
}

TEST_P(ReadinessDriver, MoreCallsThanOneBatchHoldsEachGetTheirOwnResult) {
  std::deque<Link> links;
  std::deque<std::string> messages;
  while (links.size() < Ring::capacity + 10) {
    const std::string& message = messages.emplace_back(links.size() + 1, 'x');
    Link& added = links.emplace_back(driver);
    if (message.size() % 7 == 0) added.peer = sys::OwnedHandle();
    driver.start(added.operation(Kind::send, message.data(), message.size()));
  }
  const Finished finished = turn();
  ASSERT_EQ(finished.size(), links.size());
  for (std::size_t size = 1; const Operation* send : finished) {
    EXPECT_EQ(send->error, size % 7 == 0 ? std::errc::broken_pipe : std::errc());
    EXPECT_EQ(send->transferred, size % 7 == 0 ? 0 : size);
    ++size;
  }
  const bool has_ring = driver.name().contains('+');
  EXPECT_EQ(driver.counters().batched_calls.get(), has_ring ? links.size() : 0);
}

TEST_P(ReadinessDriver, RetiringOrphansOperationsThatAnotherDriverCanFinish) {
  Operation& receive = link.parked_receive();
  link.arrive("moved");
  ASSERT_EQ(listed(driver.retire()), Finished{&receive});
  EXPECT_EQ(receive.status, Status::orphaned);

  Driver successor = make_driver();
  successor.attach(link.descriptor);
  ASSERT_FALSE(Driver::start_now(receive));
  successor.wait(0s);
  EXPECT_EQ(listed(successor.collect()), Finished{&receive});
  EXPECT_EQ(receive.buffer.view(), "moved");
  Driver::detach(link.descriptor);
}

TEST_P(ReadinessDriver, AWakeThatComesFirstEndsOnlyTheNextWait) {
  driver.wake();
  driver.wait(std::nullopt);
  EXPECT_TRUE(goes_to_sleep());
}

TEST_P(ReadinessDriver, DoesNotSpinOnASocketThatNobodyReads) {
  ASSERT_TRUE(Driver::cancel(link.descriptor, link.parked_receive()));
  link.arrive("unread");
  EXPECT_TRUE(goes_to_sleep());
  link.peer = sys::OwnedHandle();
  EXPECT_TRUE(goes_to_sleep());

  Operation& receive = link.operation(Kind::receive_pooled);
  ASSERT_TRUE(Driver::start_now(receive));
  EXPECT_EQ(receive.buffer.view(), "unread");
}

TEST_P(ReadinessDriver, DoesNotSpinOnAWritableSocketOnceTheWriterHasGone) {
  std::string flood(std::size_t{4} << 20, 'x');
  Operation& send = link.operation(Kind::send, flood.data(), flood.size());
  ASSERT_FALSE(Driver::start_now(send));
  ASSERT_TRUE(Driver::cancel(link.descriptor, send));
  while (sys::receive(link.peer.get(), flood)) {
  }
  EXPECT_TRUE(goes_to_sleep());
}

INSTANTIATE_TEST_SUITE_P(, ReadinessDriver,
                         testing::Combine(testing::ValuesIn(Poller::names()), testing::Bool()),
                         [](const auto& test) {
                           std::string name(std::get<0>(test.param));
                           std::ranges::replace(name, '-', '_');
                           return name + (std::get<1>(test.param) ? "_ring" : "_plain_calls");
                         });

}  // namespace
}  // namespace netpark::poll
