#include <chrono>
#include <cstddef>
#include <cstdint>
#include <variant>

#include "ends.hpp"
#include "micro.hpp"

namespace micro::timers {

using namespace std::chrono_literals;

/// Moves the read deadline of a live TCP connection.
np::Task<> deadline(Run& run) {
  const np::Listener listener = listen_locally();
  const np::Conn conn = must(co_await np::dial(listener.address()));
  for (std::int64_t done = 0; done < run.count; ++done) conn.set_read_deadline(30s);
}

np::Task<> offer_ones(np::Channel<int> channel) {
  while (co_await channel.send(1)) {
  }
}

/// Receives at a rendezvous, under a timeout that never fires.
np::Task<> timeouts(Run& run) {
  const np::Channel<int> channel;
  np::go(offer_ones(channel));
  for (std::int64_t done = 0; done < run.count; ++done) {
    require(co_await np::with_timeout(30s, channel.receive()) == 1, "the item came in time");
  }
}

/// The same, as a `select` with a sleep.
np::Task<> select_timeouts(Run& run) {
  const np::Channel<int> channel;
  np::go(offer_ones(channel));
  for (std::int64_t done = 0; done < run.count; ++done) {
    const auto first = co_await np::select(channel.receive(), np::sleep(30s));
    require(first.index() == 0, "the item came in time");
  }
}

/// Has that many `sleepers` sleep for `micros`, again and again.
np::Task<> sleeps(Run& run) {
  const std::chrono::microseconds time(run.number("micros"));
  const auto each = run.count / static_cast<std::int64_t>(run.number("sleepers"));
  co_await side_by_side(run.number("sleepers"), [&](std::size_t) -> np::Task<> {
    for (std::int64_t done = 0; done < each; ++done) must(co_await np::sleep(time));
  });
}

/// Has that many tasks sleep until scattered times, on average 100 ns apart, and times their
/// waking.
np::Task<> expire_all(Run& run) {
  // Time enough for all to fall asleep.
  const np::Clock::time_point first = np::Clock::now() + 20ms + run.count * 4us;
  const auto window = std::chrono::nanoseconds(run.count * 100);
  auto sleepers = np::go(
      side_by_side(static_cast<std::size_t>(run.count), [&](std::size_t index) -> np::Task<> {
        const auto time = first + std::chrono::nanoseconds(compute(index + 1, 3) >> 1U) % window;
        must(co_await np::sleep_until(time));
        require(np::Clock::now() >= time, "none woke early");
      }));
  must(co_await np::sleep_until(first));
  run.start_clock();
  co_await sleepers;
}

const Registration registration{{"deadline", deadline},
                                {"timeouts", timeouts},
                                {"select-timeouts", select_timeouts},
                                {"sleeps", sleeps},
                                {"expire-all", expire_all}};

}  // namespace micro::timers
