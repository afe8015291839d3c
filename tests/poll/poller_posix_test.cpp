#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <set>
#include <stdexcept>
#include <vector>

#include <netpark/poll/poller.hpp>
#include <netpark/runtime/runtime.hpp>

#include "poll/poller_fixture.hpp"
#include "sys/posix.hpp"

namespace netpark {
namespace {

TEST_P(EveryPoller, AHangUpIsReadableAndWritable) {
  ASSERT_TRUE(poller->add(pair.socket(), 1, Interest::read));
  pair.far = sys::OwnedHandle();
  const auto events = poller->wait(0s);
  ASSERT_EQ(events.size(), 1U);
  EXPECT_TRUE(events[0].readable && events[0].writable && events[0].irregular);
}

TEST_P(EveryPoller, AnAddThatFailsSaysSoAtOnceOrAtTheNextWait) {
  const int closed = pair.socket();
  pair.near = sys::OwnedHandle();
  Result<void> added = poller->add(closed, 1, Interest::read);
  if (added) {
    EXPECT_EQ(ready(&Poller::Event::dropped), Tokens{1});
    added = poller->add(closed, 1, Interest::read);
  }
  ASSERT_FALSE(added);
  EXPECT_EQ(added.error(), std::errc::bad_file_descriptor);
}

TEST_P(EveryPoller, AChangeDoesNotReachTheNextSocketWithTheSameNumber) {
  for (const auto drop : {&Poller::remove, &Poller::forget}) {
    const int number = pair.socket();
    ASSERT_TRUE(poller->add(number, 1, Interest::both));
    (*poller.*drop)(number);
    const SocketPair next;
    ASSERT_EQ(::dup2(next.socket(), number), number);
    next.arrive();
    EXPECT_TRUE(poller->wait(0s).empty());
  }
}

TEST_P(EveryPoller, ReportsMoreSocketsThanOneWaitTakes) {
  std::vector<sys::OwnedHandle> copies;
  pair.arrive();
  for (std::uint64_t token = 0; token < 150; ++token) {
    copies.push_back(sys::own_or_throw(::dup(pair.socket()), "dup"));
    ASSERT_TRUE(poller->add(sys::number_of(copies.back().get()), token, Interest::read));
  }
  std::set<std::uint64_t> seen;
  for (int round = 0; round < 3; ++round) {
    for (const std::uint64_t token : readable()) seen.insert(token);
  }
  EXPECT_EQ(seen.size(), copies.size());
}

TEST_P(EveryPoller, ServesARuntimeThatAsksForIt) {
  const Runtime runtime({.workers = 1, .poller = GetParam(), .io_uring = false});
  EXPECT_EQ(runtime.poller_name(), GetParam());
}

TEST(Poller, AnUnknownNameGetsTheList) {
  EXPECT_THAT([] { const Runtime runtime({.poller = "select"}); },
              testing::ThrowsMessage<std::invalid_argument>(
                  testing::AllOf(testing::HasSubstr("'select'"), testing::HasSubstr(", poll"))));
}

}  // namespace
}  // namespace netpark
