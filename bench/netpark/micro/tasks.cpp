#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <string>
#include <thread>

#include "micro.hpp"

namespace micro::tasks {

using namespace std::chrono_literals;

constexpr int batch_size = 1000;
constexpr std::size_t steps_per_leaf = 20'000;

np::Task<> do_nothing() { co_return; }

np::Task<std::uint64_t> compute_tree(std::int64_t first, std::int64_t leaves) {
  if (leaves == 1) co_return compute(static_cast<std::uint64_t>(first), steps_per_leaf);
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

/// Has 100 tasks yield to each other.
np::Task<> yields(Run& run) {
  co_await side_by_side(100, [&](std::size_t) -> np::Task<> {
    for (std::int64_t done = 0; done < run.count / 100; ++done) must(co_await np::yield());
  });
}

/// Runs tasks of `steps` each, at most 16 at a time.
np::Task<> limited_group(Run& run) {
  const auto work = [steps = run.number("steps")](std::uint64_t seed) -> np::Task<> {
    require(compute(seed, steps) != 0, "the work was done");
    co_return;
  };
  const auto body = [&](np::Group& group) -> np::Task<> {
    for (std::int64_t seed = 1; seed <= run.count; ++seed) {
      must(co_await group.vacancy());
      group.go(work(static_cast<std::uint64_t>(seed)));
    }
  };
  must(co_await np::with_group(body, {.limit = 16}));
}

/// Has `callers` tasks make calls that block their thread for `micros`.
np::Task<> blocking_calls(Run& run) {
  const auto pause = [time = std::chrono::microseconds(run.number("micros"))] {
    std::this_thread::sleep_for(time);
  };
  const auto each = run.count / static_cast<std::int64_t>(run.number("callers"));
  co_await side_by_side(run.number("callers"), [&](std::size_t) -> np::Task<> {
    for (std::int64_t done = 0; done < each; ++done) must(co_await np::blocking(pause));
  });
}

/// Starts that many tasks in a group, and calls `act` on it once they are all asleep.
template <class Act>
np::Task<> with_sleepers(Run& run, Act act) {
  std::atomic<std::int64_t> started = 0;
  must(co_await np::with_group([&](np::Group& group) -> np::Task<> {
    for (std::int64_t task = 0; task < run.count; ++task) group.go(sleep_for_an_hour(started));
    while (started < run.count) must(co_await np::yield());
    run.start_clock();
    act();
    group.cancel();
  }));
}

/// Cancels that many sleeping tasks, and joins them.
np::Task<> cancel_all(Run& run) {
  return with_sleepers(run, [] {});
}

/// Lists that many sleeping tasks.
np::Task<> dump(Run& run) {
  return with_sleepers(run, [&run] {
    require(np::dump_tasks().starts_with(std::to_string(run.count + 1)), "all were listed");
    run.stop_clock();
  });
}

const Registration registration{{"spawn", spawn},
                                {"spawn-batch", spawn_batch},
                                {"fork-join", fork_join},
                                {"sleepers", sleepers},
                                {"yields", yields},
                                {"limited-group", limited_group},
                                {"blocking-calls", blocking_calls},
                                {"cancel-all", cancel_all},
                                {"dump", dump}};

}  // namespace micro::tasks
