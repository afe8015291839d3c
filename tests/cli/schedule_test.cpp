#include "load/schedule.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace netpark::cli {
namespace {

using namespace std::chrono_literals;

constexpr Clock::time_point start(1h);

TEST(Schedule, AClosedLoopSendsAtOnceUntilTheEnd) {
  Schedule schedule(Plan{}, 0, start, start + 1s);
  EXPECT_EQ(schedule.take(start + 7ms), start + 7ms);
  EXPECT_FALSE(schedule.finished(start + 1s - 1ns));
  EXPECT_TRUE(schedule.finished(start + 1s));
}

TEST(Schedule, AFixedRateKeepsItsTimesHoweverLateTheSenderIs) {
  Schedule third_of_four({.connections = 4, .rate = 1000}, 2, start, start + 1s);
  EXPECT_EQ(third_of_four.take(start), start + 2ms);
  EXPECT_EQ(third_of_four.take(start + 500ms), start + 6ms);
}

TEST(Schedule, ASenderThatIsBehindGetsALimitedTimeToCatchUp) {
  const Schedule schedule({.rate = 1000}, 0, start, start + 1s);
  EXPECT_FALSE(schedule.finished(start + 1500ms));
  EXPECT_TRUE(schedule.finished(start + 2s));
}

TEST(Schedule, TheConnectionsTogetherSendExactlyWhatIsDue) {
  for (const std::size_t rate : {1U, 3U, 200U, 9973U}) {
    const Plan plan{.connections = 7, .rate = rate};
    std::uint64_t sent = 0;
    for (std::size_t connection = 0; connection < plan.connections; ++connection) {
      Schedule schedule(plan, connection, start, start + 2500ms);
      for (; !schedule.finished(start); ++sent) schedule.take(start);
    }
    EXPECT_EQ(sent, ((rate * 5) + 1) / 2) << rate;
    EXPECT_EQ(sent, Schedule::total_due(plan, 2500ms)) << rate;
  }
}

}  // namespace
}  // namespace netpark::cli
