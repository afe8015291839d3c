#include "runtime/spinner.hpp"

#include <gtest/gtest.h>

namespace netpark::detail {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::steady_clock::time_point in_trial(1s);
constexpr auto between_trials = in_trial + 1ms;

TEST(Spinner, GivesATrialOnlyAfterAShortSleepThatSpinningWouldHaveSpared) {
  Spinner spinner;
  EXPECT_EQ(spinner.allowance(in_trial), 0us);
  spinner.record_sleep(1ms, true);
  EXPECT_EQ(spinner.allowance(in_trial), 0us);
  spinner.record_sleep(30us, false);
  EXPECT_EQ(spinner.allowance(in_trial), 0us);
  spinner.record_sleep(30us, true);
  EXPECT_EQ(spinner.allowance(in_trial), 50us);
  EXPECT_EQ(spinner.allowance(between_trials), 0us);
}

TEST(Spinner, SpendsOnlyWhatItHasSaved) {
  Spinner spinner;
  spinner.record_spin(1us, true);
  EXPECT_EQ(spinner.allowance(between_trials), 9us);
  for (int spin = 0; spin < 100; ++spin) spinner.record_spin(1us, true);
  EXPECT_EQ(spinner.allowance(between_trials), 50us);
  spinner.record_spin(30us, true);
  EXPECT_EQ(spinner.allowance(between_trials), 30us);
  spinner.record_spin(30us, false);
  EXPECT_EQ(spinner.allowance(between_trials), 0us);
}

}  // namespace
}  // namespace netpark::detail
