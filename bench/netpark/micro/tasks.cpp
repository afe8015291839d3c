#include <atomic>
#include <chrono>
#include <cstdint>
#include <iostream>

#include "micro.hpp"

namespace micro::tasks {

using namespace std::chrono_literals;

constexpr int batch_size = 1000;
constexpr int steps_per_leaf = 20'000;

np::Task<> do_nothing() { co_return; }

/// Runs xorshift, which never turns a non-zero state into zero.
std::uint64_t compute(std::uint64_t state) {
  for (int step = 0; step < steps_per_leaf; ++step) {
    state ^= state << 13U;
    state ^= state >> 7U;
    state ^= state << 17U;
  }
  return state;
}

np::Task<std::uint64_t> compute_tree(std::int64_t first, std::int64_t leaves) {
  if (leaves == 1) co_return compute(static_cast<std::uint64_t>(first));
  const std::int64_t half = leaves / 2;
  auto left = np::go(compute_tree(first, half));
  const std::uint64_t right = co_await compute_tree(first + half, leaves - half);
  co_return co_await left | right;
}

np::Task<> sleep_for_an_hour(std::atomic<std::int64_t>& started) {
  ++started;
  (void)co_await np::sleep(1h);
}

/// Starts a task and joins it, one at a time.
np::Task<> spawn(Run& run) {
  for (std::int64_t done = 0; done < run.count; ++done) co_await np::go(do_nothing());
}

/// Starts a batch of tasks, then joins them all.
np::Task<> spawn_batch(Run& run) {
  for (std::int64_t done = 0; done < run.count; done += batch_size) {
    const auto joined = co_await np::with_group([](np::Group& group) -> np::Task<> {
      for (int started = 0; started < batch_size; ++started) group.go(do_nothing());
      co_return;
    });
    require(joined.has_value(), "the batch was joined");
  }
}

/// Halves the work until each task has one leaf to compute.
np::Task<> fork_join(Run& run) {
  require(co_await compute_tree(1, run.count) != 0, "the leaves were computed");
}

/// Says when all its tasks are asleep, then waits to be measured and killed.
np::Task<> sleepers(Run& run) {
  std::atomic<std::int64_t> started = 0;
  for (std::int64_t task = 0; task < run.count; ++task) np::go(sleep_for_an_hour(started));
  while (started < run.count) co_await np::yield();
  std::cout << "asleep\n" << std::flush;
  (void)co_await np::sleep(1h);
}

const Registration registration{{"spawn", spawn},
                                {"spawn-batch", spawn_batch},
                                {"fork-join", fork_join},
                                {"sleepers", sleepers}};

}  // namespace micro::tasks
