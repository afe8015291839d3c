// Many nodes, on one JetStream stream. From the bottom up:
//
//   Connection   nats.c's handles, and all its calls
//   Mailbox      from nats.c's thread to tasks
//   Link         requests and deliveries, for tasks
//   Stream       JetStream's requests
//   Mirror       from the stream to the hub; it explains how lost messages are found out
//   Session      all these for one connection, and publishing
//   this file    one session after another
//
// Whatever goes wrong ends the session, and the next one starts from the hub's cursor. So there is
// one way to recover, and it is the way that every node starts.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <random>
#include <set>
#include <stdexcept>
#include <utility>

#include <netpark/base/log.hpp>
#include <netpark/runtime/cancellation.hpp>
#include <netpark/runtime/sleep.hpp>

#include "gateway/broker.hpp"
#include "gateway/nats_session.hpp"
#include "gateway/nats_urls.hpp"

namespace netpark::gateway {
namespace nats {
namespace {

/// Nodes that start together may make the stream, or make it anew, under each other's feet.
constexpr int attempts_at_start = 4;

StreamPlan plan_for(const Settings& settings, std::size_t servers) {
  // Live messages pass through the stream too, so even with no history it must hold them until
  // every node has read them.
  return {.name = settings.nats.stream,
          .max_bytes = std::max(
              {settings.history.size, std::size_t{32} << 20, 8 * settings.limits.message_size}),
          .max_age = std::max<std::chrono::nanoseconds>(settings.history.age, 2 * patience),
          .replicas = servers >= 3 ? 3 : 1};
}

class SharedBroker final : public Broker {
 public:
  SharedBroker(const Settings& settings, Hub& hub)
      : hub_(hub), urls_(split_urls(settings.nats.url)), plan_(plan_for(settings, urls_.size())) {}

  /// Gives the cause if it fails.
  Task<std::expected<void, std::string>> open_session() {
    auto session = std::make_shared<Session>(thread_, plan_, hub_, testimony_);
    std::string cause;
    try {
      co_await session->open(urls_);
      set_session(std::move(session));
      co_return {};
    } catch (const std::exception& failure) {
      cause = failure.what();
    }
    co_await session->close();
    co_return std::unexpected(std::move(cause));
  }

  Task<> run() override {
    do {
      co_await follow_session();
    } while (co_await reconnect());
  }

  Task<OrRefusal<std::vector<Cursor>>> publish(std::span<const Publication> messages) override {
    const std::shared_ptr<Session> session = current_session();
    if (!session) co_return refuse_as_down();
    if (messages.empty()) co_return std::vector<Cursor>();
    std::vector<Request> requests(messages.size());
    std::ranges::transform(messages, requests.begin(), [&](const Publication& message) {
      return Request{session->subjects().of_topic(message.topic, serial_++), message.payload};
    });
    co_return co_await session->store(requests);
  }

  /// It goes through the stream, so that it also reaches a node that is cut off for a while.
  Task<OrRefusal<void>> disconnect(std::string user) override {
    OrRefusal<std::vector<Cursor>> stored = refuse_as_down();
    if (const std::shared_ptr<Session> session = current_session()) {
      const Request request{session->subjects().disconnect(), Buffer::copy_of(user)};
      stored = co_await session->store({&request, 1});
    }
    if (stored) co_return {};
    co_await hub_.roster().disconnect(std::move(user));  // This node, at least.
    co_return std::unexpected(std::move(stored.error()));
  }

  [[nodiscard]] bool is_up() const noexcept override { return current_session() != nullptr; }
  [[nodiscard]] bool is_shared() const noexcept override { return true; }

 private:
  static std::unexpected<Refusal> refuse_as_down() {
    return refuse(503, "the broker is down; nothing was published");
  }

  Task<> follow_session() {
    const std::shared_ptr<Session> session = current_session();
    try {
      co_await session->follow();
    } catch (const std::exception& failure) {
      set_session(nullptr);
      if (check_cancellation()) {
        log(LogLevel::warning, std::string("nats: the broker is down: ") + failure.what());
      }
    }
    co_await session->close();
  }

  /// False if it is cancelled.
  Task<bool> reconnect() {
    // If it stays down, each cause of that is logged once.
    const Deadline quiet_until = patience;
    std::set<std::string> causes;
    while (co_await sleep(staggered_pause())) {
      const std::expected<void, std::string> opened = co_await open_session();
      if (opened) {
        log(LogLevel::info, "nats: the broker is back, at " + hub_.cursor().to_string());
        co_return true;
      }
      if (quiet_until.has_passed() && check_cancellation() &&
          causes.insert(opened.error()).second) {
        log(LogLevel::warning, "nats: the broker is still down: " + opened.error());
      }
    }
    co_return false;
  }

  [[nodiscard]] std::shared_ptr<Session> current_session() const noexcept {
    const std::scoped_lock lock(mutex_);
    return session_;
  }

  void set_session(std::shared_ptr<Session> session) noexcept {
    const std::scoped_lock lock(mutex_);
    session_.swap(session);
  }

  Hub& hub_;
  const std::vector<std::string> urls_;
  const StreamPlan plan_;
  const BlockingPool thread_{"nats", 1};
  Testimony testimony_;
  std::atomic<std::uint32_t> serial_{std::random_device()()};  // Unlike other nodes'.

  mutable std::mutex mutex_;
  std::shared_ptr<Session> session_;  // Null while the broker is down.
};

}  // namespace
}  // namespace nats

Task<std::unique_ptr<Broker>> connect_to_nats(const Settings& settings, Hub& hub) {
  auto broker = std::make_unique<nats::SharedBroker>(settings, hub);
  for (int attempt = 1;; ++attempt) {
    const std::expected<void, std::string> opened = co_await broker->open_session();
    if (opened) co_return std::move(broker);
    if (attempt == nats::attempts_at_start || !co_await sleep(nats::staggered_pause())) {
      const std::string& url = settings.nats.url;
      const std::string where = url.contains('@') ? "" : " at " + url;
      throw std::runtime_error("cannot use NATS" + where + ": " + opened.error());
    }
  }
}

}  // namespace netpark::gateway
