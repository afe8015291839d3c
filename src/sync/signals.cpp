#include <netpark/sync/signals.hpp>

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>

#include "base/immortal.hpp"
#include "sys/process.hpp"
#include "sys/signals.hpp"

namespace netpark {
namespace {

/// Passes signals to channels, on a thread of its own, since no runtime need be running.
class Relay {
 public:
  void subscribe(int signal, const Channel<int>& channel) {
    const std::scoped_lock lock(mutex_);
    if (!subscribers_.contains(signal)) {
      if (const auto caught = sys::catch_signal(signal); !caught) {
        throw std::system_error(std::make_error_code(caught.error()),
                                "catch signal " + std::to_string(signal));
      }
    }
    subscribers_.emplace(signal, channel);
    if (running_) return;
    std::thread([this] { run(); }).detach();
    running_ = true;
  }

  void unsubscribe(int signal, const Channel<int>& channel) noexcept {
    const std::scoped_lock lock(mutex_);
    const auto erased = std::erase_if(subscribers_, [&](const auto& subscriber) {
      return subscriber.first == signal && subscriber.second == channel;
    });
    if (erased != 0 && !subscribers_.contains(signal)) sys::restore_signal(signal);
  }

 private:
  [[noreturn]] void run() {
    sys::name_this_thread("netpark-signals");
    for (;;) {
      const int signal = sys::next_signal();
      const std::scoped_lock lock(mutex_);
      for (const auto& [wanted, channel] : subscribers_) {
        if (wanted == signal) (void)channel.try_send(signal);
      }
    }
  }

  std::mutex mutex_;
  std::multimap<int, Channel<int>> subscribers_;
  bool running_ = false;
};

}  // namespace

Signals::Signals(std::initializer_list<int> signals) : signals_(signals) {
  std::ranges::sort(signals_);
  signals_.erase(std::ranges::unique(signals_).begin(), signals_.end());
  try {
    for (const int signal : signals_) detail::immortal<Relay>().subscribe(signal, arrived_);
  } catch (...) {
    unsubscribe();
    throw;
  }
}

Signals::~Signals() { unsubscribe(); }

void Signals::unsubscribe() noexcept {
  for (const int signal : signals_) detail::immortal<Relay>().unsubscribe(signal, arrived_);
}

}  // namespace netpark
