#include <array>
#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "micro.hpp"

namespace micro::sync {

constexpr int contenders = 8;
constexpr std::size_t channel_capacity = 128;

using Channel = np::Channel<std::int64_t>;

np::Task<> send_ones(Channel channel, std::int64_t count) {
  for (std::int64_t sent = 0; sent < count; ++sent) {
    if (!co_await channel.send(1)) break;
  }
}

np::Task<> send_back(Channel ping, Channel pong) {
  while (const auto number = co_await ping.receive()) {
    if (!co_await pong.send(*number)) break;
  }
}

np::Task<> increment(np::Mutex& lock, std::int64_t& counter, std::int64_t count) {
  for (std::int64_t done = 0; done < count; ++done) {
    const auto guard = co_await lock.lock();
    ++counter;
  }
}

/// Sends a number to another task and gets it back, over unbuffered channels.
np::Task<> rendezvous(Run& run) {
  Channel ping(0);
  Channel pong(0);
  np::go(send_back(ping, pong));
  for (std::int64_t number = 0; number < run.count; ++number) {
    require((co_await ping.send(number)).has_value(), "the number was sent");
    require(co_await pong.receive() == number, "the number came back");
  }
  ping.close();
}

/// Receives from one buffered channel that many tasks fill.
np::Task<> senders(Run& run) {
  Channel channel(channel_capacity);
  for (int task = 0; task < contenders; ++task) np::go(send_ones(channel, run.count / contenders));
  std::int64_t sum = 0;
  for (std::int64_t done = 0; done < run.count; ++done) sum += (co_await channel.receive()).value();
  require(sum == run.count, "every item arrived");
}

/// Receives from four buffered channels, each with its own sender.
np::Task<> select_on_four(Run& run) {
  std::array channels{Channel(channel_capacity), Channel(channel_capacity),
                      Channel(channel_capacity), Channel(channel_capacity)};
  for (const Channel& channel : channels)
    np::go(send_ones(channel, run.count / std::ssize(channels)));
  std::int64_t sum = 0;
  for (std::int64_t done = 0; done < run.count; ++done) {
    const auto chosen = co_await np::select(channels[0].receive(), channels[1].receive(),
                                            channels[2].receive(), channels[3].receive());
    sum += std::visit([](const auto& item) { return item.value(); }, chosen);
  }
  require(sum == run.count, "every item arrived");
}

/// Has many tasks increment one counter under one lock.
np::Task<> mutex(Run& run) {
  np::Mutex lock;
  std::int64_t counter = 0;
  co_await side_by_side(
      contenders, [&](std::size_t) { return increment(lock, counter, run.count / contenders); });
  require(counter == run.count, "no increment was lost");
}

/// Has many tasks compute for `steps`, and then for a tenth of that under one lock.
np::Task<> busy_mutex(Run& run) {
  const std::size_t steps = run.number("steps");
  np::Mutex lock;
  std::uint64_t shared = 1;
  co_await side_by_side(contenders, [&](std::size_t index) -> np::Task<> {
    std::uint64_t own = index + 1;
    for (std::int64_t done = 0; done < run.count / contenders; ++done) {
      own = compute(own, steps);
      const auto guard = co_await lock.lock();
      shared = compute(shared | own, steps / 10);
    }
  });
  require(shared != 0, "the work was done");
}

/// Has 64 tasks share 8 permits, and yield while they hold one.
np::Task<> semaphore(Run& run) {
  np::Semaphore permits(8);
  co_await side_by_side(64, [&](std::size_t) -> np::Task<> {
    for (std::int64_t done = 0; done < run.count / 64; ++done) {
      const auto permit = must(co_await permits.acquire());
      must(co_await np::yield());
    }
  });
  require(permits.available() == 8, "every permit came back");
}

/// Has many tasks take jobs of `steps` from one channel, and put the results in another.
np::Task<> worker_pool(Run& run) {
  const std::size_t steps = run.number("steps");
  const np::Channel<std::uint64_t> jobs(channel_capacity);
  const np::Channel<std::uint64_t> results(channel_capacity);
  auto pool = np::go(side_by_side(contenders, [&](std::size_t) -> np::Task<> {
    while (const auto job = co_await jobs.receive())
      must(co_await results.send(compute(*job, steps)));
  }));
  auto feeding = np::go([&]() -> np::Task<> {
    for (std::int64_t sent = 0; sent < run.count; ++sent) must(co_await jobs.send(1));
    jobs.close();
  });
  const std::uint64_t expected = compute(1, steps);
  for (std::int64_t done = 0; done < run.count; ++done) {
    require(co_await results.receive() == expected, "the job was done");
  }
  co_await feeding;
  co_await pool;
}

/// Has many tasks ask one, which answers each request through its own one-shot channel.
np::Task<> requests(Run& run) {
  const np::Channel<np::Oneshot<int>> mailbox(channel_capacity);
  auto server = np::go([&]() -> np::Task<> {
    while (const auto reply = co_await mailbox.receive()) must(reply->send(1));
  });
  co_await side_by_side(contenders, [&](std::size_t) -> np::Task<> {
    for (std::int64_t done = 0; done < run.count / contenders; ++done) {
      const np::Oneshot<int> reply;
      must(co_await mailbox.send(reply));
      require(co_await reply.receive() == 1, "it was answered");
    }
  });
  mailbox.close();
  co_await server;
}

/// Waits on a list of that many `channels`, of which one has a sender.
np::Task<> wide_select(Run& run) {
  const std::vector<Channel> channels(run.number("channels"));
  auto sender = np::go(send_ones(channels.back(), run.count));
  for (std::int64_t done = 0; done < run.count; ++done) {
    std::vector<np::ReceiveOperation<std::int64_t>> receives;
    receives.reserve(channels.size());
    for (const Channel& channel : channels) receives.push_back(channel.receive());
    require((co_await np::select(std::move(receives))).value == 1, "the item arrived");
  }
  co_await sender;
}

/// Starts that many tasks, which wait for one event, and sets it.
np::Task<> release_all(Run& run) {
  np::Semaphore waiting(0);
  np::Event released;
  const auto count = static_cast<std::size_t>(run.count);
  auto waiters = np::go(side_by_side(count, [&](std::size_t) -> np::Task<> {
    waiting.release();
    must(co_await released.wait());
  }));
  must(co_await waiting.acquire(count)).forget();
  released.set();
  co_await waiters;
}

const Registration registration{{"rendezvous", rendezvous},   {"senders", senders},
                                {"select", select_on_four},   {"mutex", mutex},
                                {"busy-mutex", busy_mutex},   {"semaphore", semaphore},
                                {"worker-pool", worker_pool}, {"requests", requests},
                                {"wide-select", wide_select}, {"release-all", release_all}};

}  // namespace micro::sync
