// The hub against a model: a plain list of all that was published, which forgets nothing.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "gateway/harness.hpp"
#include "gateway/hub.hpp"
#include "support/runtime_helpers.hpp"

namespace netpark::gateway::test {
namespace {

/// The topic of each message; that with the number 1 is first.
using ModelLog = std::vector<std::string>;

/// Removes a server's frame of less than 64 KiB from the start of `bytes`.
Json take_frame(std::string& bytes) {
  const auto byte = [&bytes](std::size_t at) -> std::size_t {
    return static_cast<unsigned char>(bytes.at(at));
  };
  const std::size_t header = byte(1) < 126 ? 2 : 4;
  const std::size_t size = header == 2 ? byte(1) : (byte(2) << 8) + byte(3);
  Json json = Json::parse(bytes.substr(header, size));
  bytes.erase(0, header + size);
  return json;
}

/// A subscriber, and what its client knows.
class ModelClient {
 public:
  ModelClient(Hub& hub, const ModelLog& log) : hub_(hub), log_(log) {}
  ModelClient(const ModelClient&) = delete;
  ModelClient& operator=(const ModelClient&) = delete;
  ~ModelClient() { hub_.unsubscribe_all(subscriber_); }

  [[nodiscard]] bool is_replaying() const { return replay_.has_value(); }

  void subscribe(const std::vector<std::string>& topics, std::optional<std::uint64_t> since) {
    added_.clear();
    for (const std::string& topic : topics) {
      if (seen_.emplace(topic, since.value_or(log_.size())).second) added_.insert(topic);
    }
    is_marked_ = subscriber_.is_live;
    CatchUp& replay = replay_.emplace(CatchUp{.topics = topics});
    if (since) replay.position = Cursor{hub_.cursor().epoch, *since};
    take_step(since && *since < forgotten());
  }

  void replay_more() {
    take_step(std::ranges::any_of(
        added_, [this](const std::string& topic) { return next_of(topic) <= forgotten(); }));
  }

  void unsubscribe(const std::vector<std::string>& topics) {
    hub_.unsubscribe(subscriber_, topics);
    for (const std::string& topic : topics) seen_.erase(topic);
  }

  void beat() { hub_.send_heartbeats(std::array{&subscriber_}); }

  Task<> read_and_check() {
    std::string bytes;
    while (auto more = co_await with_timeout(std::chrono::nanoseconds(1), ends_.second.read())) {
      bytes += more->view();
    }
    while (!bytes.empty()) check(take_frame(bytes));
    EXPECT_EQ(gaps_due_, std::set<std::string>());
    EXPECT_EQ(subscriber_.dismissal(), Dismissal::none);
    if (subscriber_.is_live) expect_nothing_missing_up_to(log_.size());
  }

 private:
  [[nodiscard]] std::uint64_t forgotten() const {
    return log_.size() - hub_.census().history_messages;
  }

  /// The number of the first message that it lacks, which may be yet to come.
  [[nodiscard]] std::uint64_t next_of(const std::string& topic) const {
    std::uint64_t number = seen_.at(topic) + 1;
    while (number <= log_.size() && log_[number - 1] != topic) ++number;
    return number;
  }

  void take_step(bool has_gap) {
    if (has_gap) gaps_due_ = added_;
    if (hub_.catch_up(subscriber_, replay_.value())) replay_.reset();
  }

  void check(const Json& news) {
    SCOPED_TRACE(news.dump());
    if (news.contains("gap")) {
      EXPECT_EQ(gaps_due_.erase(news["gap"].get<std::string>()), 1U);
      seen_.at(news["gap"]) = forgotten();
    }
    if (!news.contains("id")) return;
    const std::uint64_t number = Cursor::parse(news["id"].get<std::string>()).value().sequence;
    if (news.contains("subscribed")) is_marked_ = false;
    if (news.contains("topic")) {
      const std::string topic = news["topic"];
      EXPECT_EQ(number, next_of(topic));
      EXPECT_EQ(news.contains("replay"), is_in_marked_replay(topic));
      seen_.at(topic) = number;
    }
    if (news.contains("replay")) return;
    EXPECT_GE(number, std::exchange(cursor_, number));
    expect_nothing_missing_up_to(number);
  }

  [[nodiscard]] bool is_in_marked_replay(const std::string& topic) const {
    return is_marked_ && added_.contains(topic);
  }

  void expect_nothing_missing_up_to(std::uint64_t number) const {
    for (const auto& [topic, seen] : seen_) {
      EXPECT_TRUE(is_in_marked_replay(topic) || next_of(topic) > number) << topic << ' ' << seen;
    }
  }

  Hub& hub_;
  const ModelLog& log_;
  std::pair<Conn, Conn> ends_ = pipe();
  Subscriber subscriber_{ends_.first, Transport::websocket, Grant::unrestricted()};
  std::optional<CatchUp> replay_;
  std::map<std::string, std::uint64_t> seen_;  // Up to where it has each of its topics.
  std::set<std::string> added_;                // By the last subscribe.
  std::set<std::string> gaps_due_;
  bool is_marked_ = false;
  std::uint64_t cursor_ = 0;
};

Task<> play_against_model(unsigned seed) {
  Settings settings;
  settings.history.size = 12'000;
  settings.limits.backlog = 2000;  // So a replay takes several steps.
  Metrics metrics;
  Hub hub(settings, metrics);
  ModelLog log;
  std::array<std::unique_ptr<ModelClient>, 4> clients;

  std::mt19937 random(seed);
  const auto below = [&random](std::size_t limit) -> std::size_t { return random() % limit; };
  const auto some_topics = [&below] {
    std::vector<std::string> topics = {"a", "b", "c", "d", "e"};
    std::erase_if(topics, [&below](const std::string&) { return below(2) == 0; });
    return topics;
  };

  for (int turn = 0; turn < 2000 && !testing::Test::HasFailure(); ++turn) {
    std::unique_ptr<ModelClient>& client = clients.at(below(clients.size()));
    if (!client || below(20) == 0) client = std::make_unique<ModelClient>(hub, log);
    const std::size_t choice = below(20);
    if (choice < 10) {
      log.emplace_back(1, "aaabbcde"[below(8)]);
      hub.append({log.back(), Buffer::copy_of(std::string(below(200), 'x'))});
    } else if (choice == 10) {
      co_await hub.trim_history(below(2 * settings.history.size));
    } else if (choice == 11) {
      client->beat();
    } else if (client->is_replaying()) {
      client->replay_more();
    } else if (choice < 15) {
      client->unsubscribe(some_topics());
    } else if (choice == 15) {
      client->subscribe(some_topics(), std::nullopt);
    } else {
      client->subscribe(some_topics(), log.size() - std::min(below(40), log.size()));
    }
    for (const auto& each : clients) {
      if (each) co_await each->read_and_check();
    }
  }
  EXPECT_GT(metrics.gaps.value(), 0U);
  EXPECT_GT(metrics.replayed.value(), 0U);

  clients = {};
  co_await hub.trim_history(0);
  const Hub::Census census = hub.census();
  EXPECT_EQ(census.topics + census.subscriptions + census.history_bytes, 0U);
}

TEST(HubModel, GivesEachMessageOnceAndInOrderOrAGapThatIsTrue) {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    SCOPED_TRACE(seed);
    testing_runtime::simulate(play_against_model(seed));
  }
}

std::vector<std::string> numbered_topics(const std::string& prefix, std::size_t count) {
  std::vector<std::string> topics;
  while (topics.size() < count) topics.push_back(prefix + std::to_string(topics.size()));
  return topics;
}

Task<> replay_while_more_is_published() {
  Settings settings;
  settings.limits.backlog = 20'000;
  Metrics metrics;
  Hub hub(settings, metrics);
  ModelLog log;
  const std::vector<std::string> topics = numbered_topics("t", 4);
  const auto publish_to = [&](std::size_t number) {
    hub.append({log.emplace_back(topics.at(number)), {}});
  };
  for (std::size_t count = 0; count < 1500; ++count) publish_to(count % 3);

  ModelClient client(hub, log);
  client.subscribe({"t0", "t1", "t3"}, 0);
  for (co_await client.read_and_check(); client.is_replaying(); co_await client.read_and_check()) {
    publish_to(3);
    client.replay_more();
  }
  EXPECT_EQ(metrics.replayed.value(), log.size() - 500);
}

TEST(HubModel, ALongReplayTakesInWhatIsPublishedMeanwhile) {
  testing_runtime::simulate(replay_while_more_is_published());
}

Task<> subscribe_while_starting_over() {
  Metrics metrics;
  Hub hub({}, metrics);
  const auto [conn, client] = pipe();
  Subscriber subscriber(conn, Transport::websocket, Grant::unrestricted());
  std::size_t topics = 0;
  const auto subscribe = [&](std::size_t count) {
    CatchUp progress{.topics = numbered_topics(std::to_string(topics) + '-', count)};
    EXPECT_TRUE(hub.catch_up(subscriber, progress));
    topics += count;
  };
  subscribe(5000);

  const Cursor start{.epoch = 7, .sequence = 42};
  const Job<> starting_over = go(hub.start_over(start));
  std::size_t pauses = 0;
  for (; hub.cursor() != start; (void)co_await yield()) {
    if (metrics.gaps.value() != 0) ++pauses;
    subscribe(10);
  }

  EXPECT_GT(pauses, 1U);
  EXPECT_EQ(metrics.gaps.value(), topics);
  hub.unsubscribe_all(subscriber);
  conn.abort();
}

TEST(Hub, StartsOverInSlicesAndTellsThoseWhoJoinMeanwhile) {
  testing_runtime::simulate(subscribe_while_starting_over());
}

}  // namespace
}  // namespace netpark::gateway::test
