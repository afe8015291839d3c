#include <algorithm>
#include <array>
#include <string>
#include <thread>

#include "poll/poller_fixture.hpp"

namespace netpark {
namespace {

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

TEST_P(EveryPoller, BothDirectionsMakeOneEvent) {
  pair.arrive();
  ASSERT_TRUE(poller->add(pair.socket(), 1, Interest::both));
  const auto events = poller->wait(0s);
  ASSERT_EQ(events.size(), 1U);
  EXPECT_TRUE(events[0].readable && events[0].writable);
}

INSTANTIATE_TEST_SUITE_P(, EveryPoller, testing::ValuesIn(Poller::names()), [](const auto& test) {
  std::string name(test.param);
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace
}  // namespace netpark
