#pragma once

// Topics, their subscribers and the history, under one lock.
//
// That lock is what gives every connection its messages in the order of their ids, and what lets a
// subscriber pass from replay to live with none lost or doubled. It covers framing a message with
// its id, and queueing that shared buffer: escaping happens before it, and the system calls, which
// are nearly all the cost, after it and on every worker.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <netpark/gateway/settings.hpp>
#include <netpark/runtime/task.hpp>

#include "gateway/cursor.hpp"
#include "gateway/history.hpp"
#include "gateway/metrics.hpp"
#include "gateway/publication.hpp"
#include "gateway/replay.hpp"
#include "gateway/roster.hpp"
#include "gateway/topics.hpp"

namespace netpark::gateway {

/// Any task or thread may call any method. Those that send are cheaper on a worker.
class Hub {
 public:
  struct Census {
    std::size_t topics = 0;  // That have a subscriber, or a message in the history.
    std::size_t subscriptions = 0;
    std::size_t history_messages = 0;
    std::size_t history_bytes = 0;
  };

  struct TopicCensus {
    std::string name;
    std::size_t subscribers = 0;
    std::size_t messages = 0;  // In the history.
  };

  struct TopTopics {
    std::vector<TopicCensus> by_subscribers;
    std::vector<TopicCensus> by_messages;
  };

  struct Appended {
    Cursor id;
    std::size_t deliveries = 0;
  };

  /// It starts in a random epoch.
  Hub(const Settings& settings, Metrics& metrics);

  [[nodiscard]] Roster& roster() noexcept { return roster_; }
  /// After the last message.
  [[nodiscard]] Cursor cursor();

  // For the broker.

  /// Gives a message the next id, and delivers it.
  Appended append(const Publication& message);
  /// Uses up the next id, for no message.
  void skip();
  /// Forgets the history, tells every subscriber of a gap, and goes on from `start`. It works in
  /// slices, which cancelling does not cut short. The broker must add nothing meanwhile.
  Task<> start_over(Cursor start);

  // For a subscriber's task.

  /// Queues the next part of a replay. True if it was the last, and the topics are live.
  bool catch_up(Subscriber& subscriber, CatchUp& progress);
  [[nodiscard]] std::vector<std::string> topics_of(Subscriber& subscriber);
  /// How many topics it would have with these, which all differ.
  [[nodiscard]] std::size_t count_with(Subscriber& subscriber, std::span<const std::string> topics);
  /// Nothing of these topics is queued for it after this.
  void unsubscribe(Subscriber& subscriber, std::span<const std::string> topics);
  void unsubscribe_all(Subscriber& subscriber) noexcept;
  /// Queues a WebSocket's frame, within the backlog.
  void tell(Subscriber& subscriber, const Buffer& frame) noexcept;

  // For housekeeping.

  void send_heartbeats(std::span<Subscriber* const> subscribers);
  /// Forgets what is too old, and then the oldest until `bytes` are left. It works in slices.
  Task<> trim_history(std::size_t bytes = SIZE_MAX);

  [[nodiscard]] Census census();
  /// The first `count` of each kind. It walks the topics in slices.
  Task<TopTopics> top_topics(std::size_t count);

 private:
  void shrink_history_locked() noexcept;
  /// Calls `visit` under the lock with the number of each part of the topics, in slices.
  Task<> walk_topics(std::function<void(std::size_t)> visit);

  const HistorySettings history_limits_;
  const std::size_t backlog_;
  Metrics& metrics_;
  Roster roster_;

  std::mutex mutex_;  // Guards what follows, and each subscriber's topics. After the roster's.
  Topics topics_;
  History history_;
  std::size_t parts_told_of_gap_ = 0;  // Of the topics, while it starts over.
};

}  // namespace netpark::gateway
