#include <atomic>
#include <chrono>
#include <cstdint>
#include <iostream>

#include "micro.hpp"

namespace micro {
namespace {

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

}  // namespace

np::Task<> spawn(std::int64_t count) {
  for (std::int64_t done = 0; done < count; ++done) co_await np::go(do_nothing());
}

np::Task<> spawn_batch(std::int64_t count) {
  for (std::int64_t done = 0; done < count; done += batch_size) {
    const auto joined = co_await np::with_group([](np::Group& group) -> np::Task<> {
      for (int started = 0; started < batch_size; ++started) group.go(do_nothing());
      co_return;
    });
    require(joined.has_value(), "the batch was joined");
  }
}

np::Task<> fork_join(std::int64_t count) {
  require(co_await compute_tree(1, count) != 0, "the leaves were computed");
}

np::Task<> sleepers(std::int64_t count) {
  std::atomic<std::int64_t> started = 0;
  for (std::int64_t task = 0; task < count; ++task) np::go(sleep_for_an_hour(started));
  while (started < count) co_await np::yield();
  std::cout << "asleep\n" << std::flush;
  (void)co_await np::sleep(1h);
}

}  // namespace micro
