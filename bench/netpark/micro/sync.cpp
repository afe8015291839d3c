#include <array>
#include <cstddef>
#include <cstdint>
#include <variant>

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
  const auto joined = co_await np::with_group([&](np::Group& group) -> np::Task<> {
    for (int task = 0; task < contenders; ++task) {
      group.go(increment(lock, counter, run.count / contenders));
    }
    co_return;
  });
  require(joined && counter == run.count, "no increment was lost");
}

const Registration registration{
    {"rendezvous", rendezvous}, {"senders", senders}, {"select", select_on_four}, {"mutex", mutex}};

}  // namespace micro::sync
