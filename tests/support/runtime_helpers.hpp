#pragma once

// What the tests of tasks share. A coroutine cannot use ASSERT_*, which returns, so they use
// EXPECT_*.

#include <chrono>
#include <cstddef>
#include <thread>
#include <utility>

#include <gtest/gtest.h>

#include <netpark/base/error.hpp>
#include <netpark/runtime/cancellation.hpp>
#include <netpark/runtime/runtime.hpp>
#include <netpark/runtime/sleep.hpp>
#include <netpark/runtime/wait.hpp>

namespace netpark::testing_runtime {

using namespace std::chrono_literals;

/// How long something that should happen at once may take on a loaded machine.
inline constexpr std::chrono::seconds patience{20};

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

/// Blocks the thread until `condition` holds. False if patience ran out first.
template <class Condition>
[[nodiscard]] bool eventually(Condition condition) {
  const auto limit = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(100us);
  }
  return true;
}

/// `eventually`, without giving up the CPU.
template <class Condition>
[[nodiscard]] bool spin_until(Condition condition) {
  const auto limit = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
  }
  return true;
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
