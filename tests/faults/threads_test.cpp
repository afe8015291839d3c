#include <functional>
#include <system_error>
#include <vector>

#include <gtest/gtest.h>

#include <netpark/netpark.hpp>

#include "faults/trials.hpp"
#include "support/io_harness.hpp"

namespace netpark::faults {
namespace {

void expect_lack_of_resources(std::error_code cause) {
  EXPECT_TRUE(cause == std::errc::resource_unavailable_try_again ||
              cause == std::errc::too_many_files_open || cause == std::errc::not_enough_memory)
      << cause.message();
}

/// Starts something several times, since most seeds spare any one attempt.
void expect_to_work_or_throw(const std::function<void(const RuntimeOptions&)>& start) {
  bool has_thrown = false;
  for_each_seed([&](std::uint64_t seed) {
    const Injection injection(seed, Severity::fatal);
    for (int attempt = 0; attempt < 5; ++attempt) {
      try {
        start(options_for(seed));
      } catch (const std::system_error& error) {
        expect_lack_of_resources(error.code());
        has_thrown = true;
      }
    }
  });
  EXPECT_TRUE(has_thrown || is_replaying());
}

Task<int> answer() { co_return 42; }

TEST(FailedStart, ARuntimeWorksOrThrows) {
  expect_to_work_or_throw(
      [](const RuntimeOptions& options) { EXPECT_EQ(wait(Runtime(options).go(answer())), 42); });
}

TEST(FailedStart, RunWorksOrThrows) {
  expect_to_work_or_throw(
      [](const RuntimeOptions& options) { EXPECT_EQ(run(answer(), options), 42); });
}

TEST(FailedStart, APoolWorksOrThrows) {
  expect_to_work_or_throw([](const RuntimeOptions& /*options*/) {
    const BlockingPool pool("pool", 3);
    EXPECT_EQ(wait(blocking(pool, [] { return 42; })).value_or(0), 42);
  });
}

TEST(FailedStart, ABlockingCallRunsOnceOrSaysThatItDidNot) {
  for_each_seed([](std::uint64_t seed) {
    Runtime runtime(options_for(seed));
    const Injection injection(seed, Severity::benign);
    std::vector<Job<>> callers(8);
    for (Job<>& caller : callers) {
      caller = runtime.go([]() -> Task<> {
        int runs = 0;
        const Result<void> called = co_await blocking([&runs] { ++runs; });
        if (!called) expect_lack_of_resources(called.error().code());
        EXPECT_EQ(runs, called ? 1 : 0);
      });
    }
    for (Job<>& caller : callers) wait(caller);
  });
}

TEST(FailedStart, TheMonitorTriesAgainForASpare) {
  bool has_tried_again = false;
  for_each_seed([&](std::uint64_t seed) {
    Runtime runtime({.workers = 1});
    const Injection injection(seed, Severity::benign);
    wait(runtime.go([]() -> Task<> {
      const Job<int> queued_behind = go(answer());
      EXPECT_TRUE(test::eventually([&] { return queued_behind.done(); }));
      co_return;
    }));
    has_tried_again = has_tried_again || calls_of(Call::start_thread) > 1;
  });
  EXPECT_TRUE(has_tried_again || is_replaying());
}

}  // namespace
}  // namespace netpark::faults
