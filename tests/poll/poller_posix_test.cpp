#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <netpark/poll/poller.hpp>
#include <netpark/runtime/runtime.hpp>

#include "sys/posix.hpp"

namespace netpark {
namespace {

using namespace std::chrono_literals;
using Interest = Poller::Interest;
using Tokens = std::vector<std::uint64_t>;

struct SocketPair {
  SocketPair() {
    std::array ends = {-1, -1};
    ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
    near = sys::own_or_throw(ends[0], "socketpair");
    far = sys::own_or_throw(ends[1], "socketpair");
  }

  [[nodiscard]] int socket() const { return sys::number_of(near.get()); }
  void arrive() const { EXPECT_EQ(sys::send(far.get(), "x"), 1U); }

  sys::OwnedHandle near;
  sys::OwnedHandle far;
};

class EveryPoller : public testing::TestWithParam<std::string_view> {
 protected:
  Tokens ready(bool Poller::Event::* flag) {
    Tokens tokens;
    for (const Poller::Event& event : poller->wait(0s)) {
      if (event.*flag) tokens.push_back(event.token);
    }
    std::ranges::sort(tokens);
    return tokens;
  }
  Tokens readable() { return ready(&Poller::Event::readable); }

  std::unique_ptr<Poller> poller = Poller::open(GetParam());
  SocketPair pair;
};

TEST_P(EveryPoller, ReportsASocketOnceOrWhileItIsReady) {
  EXPECT_EQ(poller->name(), GetParam());
  ASSERT_TRUE(poller->add(pair.socket(), 7, Interest::read));
  EXPECT_EQ(readable(), Tokens());
  pair.arrive();
  EXPECT_EQ(readable(), Tokens{7});
  EXPECT_EQ(readable(), poller->is_edge_triggered() ? Tokens() : Tokens{7});
}

TEST_P(EveryPoller, ModifyReplacesTheInterestAndTheToken) {
  ASSERT_TRUE(poller->add(pair.socket(), 1, Interest::read));
  EXPECT_EQ(ready(&Poller::Event::writable), Tokens());
  ASSERT_TRUE(poller->modify(pair.socket(), 2, Interest::write));
  EXPECT_EQ(ready(&Poller::Event::writable), Tokens{2});
  pair.arrive();
  EXPECT_EQ(readable(), Tokens());
}

TEST_P(EveryPoller, RemovingSomeSocketsLeavesTheOthers) {
  const std::array<SocketPair, 5> pairs;
  for (std::uint64_t token = 0; const SocketPair& each : pairs) {
    each.arrive();
    ASSERT_TRUE(poller->add(each.socket(), token++, Interest::read));
  }
  for (const std::size_t removed : {0U, 3U, 4U}) poller->remove(pairs[removed].socket());
  EXPECT_EQ(readable(), (Tokens{1, 2}));
}

TEST_P(EveryPoller, AHangUpIsReadableAndWritable) {
  ASSERT_TRUE(poller->add(pair.socket(), 1, Interest::read));
  pair.far = sys::OwnedHandle();
  const auto events = poller->wait(0s);
  ASSERT_EQ(events.size(), 1U);
  EXPECT_TRUE(events[0].readable && events[0].writable && events[0].irregular);
}

TEST_P(EveryPoller, AWaitSeesASocketThatAnotherThreadAdds) {
  pair.arrive();
  const std::jthread adder([this] {
    std::this_thread::sleep_for(5ms);
    EXPECT_TRUE(poller->add(pair.socket(), 9, Interest::read));
  });
  std::span<const Poller::Event> events;
  while (events.empty()) events = poller->wait(std::nullopt);
  EXPECT_EQ(events[0].token, 9U);
}

TEST_P(EveryPoller, WakeEndsAWaitWithNoEvent) {
  const std::jthread waker([this] { poller->wake(); });
  EXPECT_TRUE(poller->wait(std::chrono::nanoseconds::max()).empty());
}

TEST_P(EveryPoller, RefusesWhatIsNotOpen) {
  const Result<void> added = poller->add(-1, 1, Interest::read);
  ASSERT_FALSE(added);
  EXPECT_EQ(added.error(), std::errc::bad_file_descriptor);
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

TEST_P(EveryPoller, BothDirectionsMakeOneEvent) {
  pair.arrive();
  ASSERT_TRUE(poller->add(pair.socket(), 1, Interest::both));
  const auto events = poller->wait(0s);
  ASSERT_EQ(events.size(), 1U);
  EXPECT_TRUE(events[0].readable && events[0].writable);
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

INSTANTIATE_TEST_SUITE_P(, EveryPoller, testing::ValuesIn(Poller::names()), [](const auto& test) {
  std::string name(test.param);
  std::ranges::replace(name, '-', '_');
  return name;
});

TEST(Poller, AnUnknownNameGetsTheList) {
  EXPECT_THAT([] { const Runtime runtime({.poller = "select"}); },
              testing::ThrowsMessage<std::invalid_argument>(
                  testing::AllOf(testing::HasSubstr("'select'"), testing::HasSubstr(", poll"))));
}

}  // namespace
}  // namespace netpark
