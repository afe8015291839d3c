#pragma once

// What the tests of tasks share. A coroutine cannot use ASSERT_*, which returns, so they use
// EXPECT_*.

#include <chrono>
#include <cstddef>
#include <utility>

#include <gtest/gtest.h>

#include <netpark/base/error.hpp>
#include <netpark/runtime/cancellation.hpp>
#include <netpark/runtime/runtime.hpp>
#include <netpark/runtime/sleep.hpp>
#include <netpark/runtime/wait.hpp>

#include "support/eventually.hpp"

namespace netpark::testing_runtime {

using namespace std::chrono_literals;

/// Short tasks stay on one worker, so only pinned workers are sure to run them in parallel.
inline RuntimeOptions pinned(std::size_t workers) {
  return {.workers = workers, .scheduling = Scheduling::pinned};
}

/// Runs `work` on one thread with a virtual clock, where order and time are exact.
template <class Work>
auto simulate(Work&& work) {
  return run(std::forward<Work>(work), {.virtual_clock = true});
}

/// With a virtual clock, returns once every other task waits.
inline Task<> let_others_run() { (void)co_await sleep(1ns); }

template <class T>
Task<T> after(Clock::duration delay, T value) {
  (void)co_await sleep(delay);
  co_return value;
}

inline Task<> note_cancellation(bool& cancelled) {
  const Result<void> slept = co_await sleep({});
  cancelled = !slept;
}

class Stopwatch {
 public:
  [[nodiscard]] Clock::duration elapsed() const { return Clock::now() - start_; }

 private:
  Clock::time_point start_ = Clock::now();
};

template <class T>
::testing::AssertionResult succeeded(const Result<T>& result) {
  if (result) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "it failed: " << result.error().message();
}

template <class T, class Cause>
::testing::AssertionResult failed_with(Cause cause, const Result<T>& result) {
  if (result) return ::testing::AssertionFailure() << "it succeeded";
  if (result.error() == cause) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "it failed otherwise: " << result.error().message();
}

template <class T, class Value>
::testing::AssertionResult gave(const Value& value, const Result<T>& result) {
  if (!result) return succeeded(result);
  if (*result == value) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "it gave " << ::testing::PrintToString(*result);
}

}  // namespace netpark::testing_runtime
