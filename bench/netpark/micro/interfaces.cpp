// What tasks.cpp and sync.cpp do in coroutines, done in fibers and on plain threads.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "micro.hpp"
#include "plain.hpp"

namespace micro::interfaces {

using Channel = np::Channel<std::int64_t>;

np::Task<std::int64_t> give_one() { co_return 1; }

/// Starts a task and waits for its value.
np::Task<> call(Run& run) {
  co_await plain(run, [&] {
    std::int64_t sum = 0;
    for (std::int64_t done = 0; done < run.count; ++done) sum += np::wait(np::go(give_one()));
    require(sum == run.count, "every task answered");
  });
}

/// Starts `batch` fibers, then joins them all.
np::Task<> spawn_fibers(Run& run) {
  std::vector<np::Job<>> fibers(run.number("batch"));
  for (std::int64_t done = 0; done < run.count; done += std::ssize(fibers)) {
    for (np::Job<>& fiber : fibers) fiber = np::go_fiber([] {});
    for (np::Job<>& fiber : fibers) co_await fiber;
  }
}

/// Has that many fibers wait for one event.
np::Task<> hold_fibers(Run& run) {
  np::Semaphore waiting(0);
  np::Event released;
  std::vector<np::Job<>> fibers(static_cast<std::size_t>(run.count));
  for (np::Job<>& fiber : fibers) {
    fiber = np::go_fiber([&] {
      waiting.release();
      must(np::wait(released.wait()));
    });
  }
  must(co_await waiting.acquire(fibers.size())).forget();
  released.set();
  for (np::Job<>& fiber : fibers) co_await fiber;
}

np::Task<> rendezvous(Run& run) {
  const Channel ping(0);
  const Channel pong(0);
  auto partner = np::go(plain(run, [&] {
    while (const auto number = np::wait(ping.receive())) must(np::wait(pong.send(*number)));
  }));
  co_await plain(run, [&] {
    for (std::int64_t number = 0; number < run.count; ++number) {
      must(np::wait(ping.send(number)));
      require(np::wait(pong.receive()) == number, "the number came back");
    }
  });
  ping.close();
  co_await partner;
}

/// Feeds a task through a buffered channel.
np::Task<> feed(Run& run) {
  const Channel channel(128);
  auto sender = np::go(plain(run, [&] {
    for (std::int64_t sent = 0; sent < run.count; ++sent) must(np::wait(channel.send(1)));
    channel.close();
  }));
  std::int64_t sum = 0;
  while (const auto item = co_await channel.receive()) sum += *item;
  require(sum == run.count, "every item arrived");
  co_await sender;
}

/// Has eight increment one counter under one lock.
np::Task<> mutex(Run& run) {
  constexpr int contenders = 8;
  np::Mutex lock;
  std::int64_t counter = 0;
  const auto increment = [&] {
    for (std::int64_t done = 0; done < run.count / contenders; ++done) {
      const auto guard = np::wait(lock.lock());
      ++counter;
    }
  };
  co_await side_by_side(contenders, [&](std::size_t) { return plain(run, increment); });
  require(counter == run.count, "no increment was lost");
}

const Registration registration{{"plain-call", call},         {"spawn-fibers", spawn_fibers},
                                {"hold-fibers", hold_fibers}, {"plain-rendezvous", rendezvous},
                                {"plain-feed", feed},         {"plain-mutex", mutex}};

}  // namespace micro::interfaces
