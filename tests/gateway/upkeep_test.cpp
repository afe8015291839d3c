// A node's housekeeping, on a virtual clock and over connections in memory.

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <chrono>
#include <cstdint>
#include <deque>
#include <string>
#include <utility>

#include "gateway/actions.hpp"
#include "gateway/harness.hpp"
#include "gateway/heap.hpp"
#include "gateway/upkeep.hpp"
#include "support/runtime_helpers.hpp"

namespace netpark::gateway::test {
namespace {

using namespace std::chrono_literals;

/// A subscriber with no task, so it stays whatever it is told.
struct Enrolled {
  explicit Enrolled(Node& node) {
    EXPECT_TRUE(node.hub.roster().enrol(subscriber));
    subscriber.is_live = true;
  }

  void fall_behind() const { EXPECT_TRUE(ends.first.try_write(std::string(100'000, 'x'))); }
  [[nodiscard]] bool is_open() const { return ends.first.try_write("x").has_value(); }

  std::pair<Conn, Conn> ends = pipe();
  Subscriber subscriber{ends.first, Transport::event_stream, Grant::unrestricted()};
};

/// Resident memory that is sure to go back to the system, even under a sanitizer.
class Ballast {
 public:
  explicit Ballast(std::size_t size)
      : size_(size),
        start_(::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0)) {
    for (std::size_t at = 0; at < size; at += 4096) static_cast<volatile char*>(start_)[at] = 1;
  }
  Ballast(const Ballast&) = delete;
  Ballast& operator=(const Ballast&) = delete;
  ~Ballast() { ::munmap(start_, size_); }

 private:
  std::size_t size_;
  void* start_;
};

Task<> pass(Clock::duration time) { EXPECT_TRUE(co_await sleep(time)); }

TEST(Upkeep, ShedsHistoryAndTheStalledWhileMemoryIsShortAndThenRecovers) {
  testing_runtime::simulate([]() -> Task<> {
    constexpr std::size_t margin = std::size_t{24} << 20;
    trim_heap();
    const std::size_t at_rest = resident_memory();
    Settings settings = test_settings();
    settings.limits.memory = (at_rest + margin) / 9 * 10;
    const std::size_t too_much = settings.limits.memory - at_rest + margin;
    Node node(settings);
    for (int count = 0; count < 3000; ++count) node.hub.append({"a", Buffer()});
    const Enrolled idle(node);
    const Enrolled stalled(node);
    stalled.fall_behind();
    const Grant grant = Grant::unrestricted();

    Job<> upkeep = go(keep_memory_in_bounds(node));
    co_await pass(500ms);
    {
      const Ballast ballast(too_much);
      co_await pass(1s);
      EXPECT_FALSE(check_publish(node, grant, "a"));
      EXPECT_NEAR(static_cast<double>(node.hub.census().history_messages), 1500, 100);
    }
    co_await pass(1s);
    {
      const Ballast ballast(too_much);
      co_await pass(1s);
      EXPECT_TRUE(stalled.is_open()) << "that it was behind in an earlier shortage does not count";
      co_await pass(1s);
      EXPECT_FALSE(stalled.is_open());
      EXPECT_EQ(stalled.subscriber.dismissal(), Dismissal::shed);
      EXPECT_TRUE(idle.is_open());
    }
    co_await pass(1s);
    EXPECT_TRUE(check_publish(node, grant, "a"));
    EXPECT_TRUE(check_subscribe(node, grant, {}));
    upkeep.cancel();
    co_await upkeep;
  });
}

TEST(Upkeep, GivesEveryoneAHeartbeatInTheFirstRound) {
  testing_runtime::simulate([]() -> Task<> {
    Settings settings = test_settings();
    settings.limits.connections = 2000;
    Node node(settings);
    std::deque<Enrolled> everyone;
    while (everyone.size() < settings.limits.connections) everyone.emplace_back(node);

    (void)co_await with_timeout(settings.heartbeat + 1ms, send_heartbeats(node));
    for (const Enrolled& each : everyone) {
      EXPECT_TRUE(co_await with_timeout(1ms, each.ends.second.readable()));
    }
  });
}

TEST(Upkeep, EndsADrainByResettingThoseThatAreStillBehind) {
  testing_runtime::simulate([]() -> Task<> {
    Node node(test_settings());
    const Enrolled idle(node);
    const Enrolled stalled(node);
    stalled.fall_behind();
    co_await drain(node);
    EXPECT_EQ(idle.subscriber.dismissal(), Dismissal::draining);
    EXPECT_TRUE(idle.is_open());
    EXPECT_FALSE(stalled.is_open());
  });
}

}  // namespace
}  // namespace netpark::gateway::test
