#include "gateway/hub.hpp"

#include <algorithm>
#include <random>
#include <utility>

#include <netpark/io/fanout.hpp>
#include <netpark/runtime/sleep.hpp>

#include "gateway/notice.hpp"
#include "gateway/protocol.hpp"
#include "gateway/subscriber.hpp"

namespace netpark::gateway {
namespace {

/// How much one holder of the lock replays, and how many messages it forgets or topics it visits.
constexpr std::size_t replay_step_bytes = std::size_t{64} << 10;
constexpr std::size_t items_per_step = 1024;

Cursor random_start() {
  std::random_device source;
  return {.epoch = std::uniform_int_distribution<std::uint64_t>()(source)};
}

/// Keeps the `count` that have the most of `field`, the largest first, and equals by their names.
void rank(std::vector<Hub::TopicCensus>& top, std::size_t count, const Topic& topic,
          std::size_t Hub::TopicCensus::* field) {
  Hub::TopicCensus census{{}, topic.audience.seats().size(), topic.index.size()};
  if (census.*field == 0) return;
  const auto place = std::ranges::partition_point(top, [&](const Hub::TopicCensus& other) {
    return other.*field != census.*field ? other.*field > census.*field : other.name < topic.name;
  });
  if (std::cmp_greater_equal(place - top.begin(), count)) return;
  census.name = topic.name;
  top.insert(place, std::move(census));
  top.resize(std::min(top.size(), count));
}

}  // namespace

Hub::Hub(const Settings& settings, Metrics& metrics)
    : history_limits_(settings.history),
      backlog_(settings.limits.backlog),
      metrics_(metrics),
      roster_(settings.limits.connections),
      history_(random_start()) {}

Cursor Hub::cursor() {
  const std::scoped_lock lock(mutex_);
  return history_.end();
}

// All that can throw comes before the first delivery, so nobody misses what others got.
Hub::Appended Hub::append(const Publication& message) {
  const Draft draft(message);
  const std::scoped_lock lock(mutex_);
  const Cursor id{history_.end().epoch, history_.end().sequence + 1};
  const std::string id_text = id.to_string();
  const auto pieces = draft.with_id(id_text);
  std::size_t json_size = 0;
  for (const Bytes piece : pieces) json_size += piece.size();
  Notice notice{ws::encode(ws::Type::text, pieces), {}};
  Topic& topic = topics_.find_or_add(message.topic);
  History::Entry entry{notice.frame, json_size, &topic, Clock::now()};
  if (topic.audience.event_streams() != 0) notice.event = event_of(entry.json(), id);
  notice = topic.audience.pack(std::move(notice));
  history_.add(std::move(entry));

  const std::size_t deliveries = topic.audience.deliver(notice, backlog_);
  metrics_.delivered.add(deliveries);
  shrink_history_locked();
  return {id, deliveries};
}

void Hub::skip() {
  const std::scoped_lock lock(mutex_);
  history_.add({.json_size = 0, .topic = nullptr, .time = Clock::now()});
  shrink_history_locked();
}

void Hub::shrink_history_locked() noexcept {
  while (history_.bytes() > history_limits_.size) history_.forget_oldest(topics_);
}

// The cursor moves only once all have been told, so nobody can resume past a gap that they do not
// know of. Those that are still replaying find it by themselves.
Task<> Hub::start_over(Cursor start) {
  co_await trim_history(0);
  co_await walk_topics([this, start](std::size_t part) {
    for (const Topic& topic : topics_.part(part)) {
      metrics_.gaps.add(topic.audience.deliver(Notice::of(json::gap(topic.name)), backlog_));
    }
    parts_told_of_gap_ = (part + 1) % Topics::parts;
    if (parts_told_of_gap_ == 0) history_ = History(start);
  });
}

bool Hub::catch_up(Subscriber& subscriber, CatchUp& progress) {
  const std::scoped_lock lock(mutex_);
  // The last step is still queued when live messages follow, so it must leave them room.
  const ReplayStep step = next_replay_step(subscriber, progress, topics_, history_,
                                           std::min(replay_step_bytes, backlog_ / 4));
  Fanout fanout(1);
  if (!subscriber.send(fanout, step.bytes, backlog_)) return false;
  metrics_.replayed.add(step.messages);
  metrics_.gaps.add(step.gaps);
  if (!step.is_last) return false;

  for (const std::string& name : progress.topics) {
    Topic& topic = topics_.find_or_add(name);
    if (subscriber.subscriptions.find(&topic) != nullptr) continue;
    topics_.seat(subscriber, topic);
    if (parts_told_of_gap_ != 0 && Topics::part_of(name) < parts_told_of_gap_) {
      subscriber.send(fanout, Notice::of(json::gap(name)).for_transport_of(subscriber), backlog_);
      metrics_.gaps.add();
    }
  }
  subscriber.is_live = true;
  return true;
}

std::vector<std::string> Hub::topics_of(Subscriber& subscriber) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  for (const Subscription& held : subscriber.subscriptions.all()) {
    names.push_back(held.topic->name);
  }
  return names;
}

std::size_t Hub::count_with(Subscriber& subscriber, std::span<const std::string> topics) {
  const std::scoped_lock lock(mutex_);
  const auto added = std::ranges::count_if(topics, [&](const std::string& name) {
    return subscriber.subscriptions.find(topics_.find(name)) == nullptr;
  });
  return subscriber.subscriptions.all().size() + static_cast<std::size_t>(added);
}

void Hub::unsubscribe(Subscriber& subscriber, std::span<const std::string> topics) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& name : topics) {
    if (const Subscription* held = subscriber.subscriptions.find(topics_.find(name))) {
      topics_.unseat(subscriber, *held->topic);
    }
  }
}

void Hub::unsubscribe_all(Subscriber& subscriber) noexcept {
  const std::scoped_lock lock(mutex_);
  subscriber.is_live = false;
  while (!subscriber.subscriptions.all().empty()) {
    topics_.unseat(subscriber, *subscriber.subscriptions.all().back().topic);
  }
}

void Hub::tell(Subscriber& subscriber, const Buffer& frame) noexcept {
  const std::scoped_lock lock(mutex_);
  Fanout fanout(1);
  subscriber.send(fanout, frame, backlog_);
}

void Hub::send_heartbeats(std::span<Subscriber* const> subscribers) {
  const std::scoped_lock lock(mutex_);
  const Notice heartbeat{frame_of(json::id(history_.end())),
                         event_of(std::nullopt, history_.end())};
  Fanout fanout(subscribers.size());
  for (Subscriber* subscriber : subscribers) {
    if (!subscriber->is_live) continue;
    subscriber->send(fanout, heartbeat.for_transport_of(*subscriber), backlog_);
  }
}

Task<> Hub::trim_history(std::size_t bytes) {
  const Clock::time_point now = Clock::now();
  const auto forget_some = [&] {
    const std::scoped_lock lock(mutex_);
    for (std::size_t count = 0; count < items_per_step; ++count) {
      const bool is_too_old =
          history_.size() != 0 && now - history_.oldest().time > history_limits_.age;
      if (!is_too_old && history_.bytes() <= bytes) return false;
      history_.forget_oldest(topics_);
    }
    return true;
  };
  while (forget_some()) (void)co_await yield();
}

Hub::Census Hub::census() {
  const std::scoped_lock lock(mutex_);
  return {topics_.size(), topics_.seats(), history_.size(), history_.bytes()};
}

Task<Hub::TopTopics> Hub::top_topics(std::size_t count) {
  TopTopics top;
  co_await walk_topics([&](std::size_t part) {
    for (const Topic& topic : topics_.part(part)) {
      rank(top.by_subscribers, count, topic, &TopicCensus::subscribers);
      rank(top.by_messages, count, topic, &TopicCensus::messages);
    }
  });
  co_return top;
}

Task<> Hub::walk_topics(std::function<void(std::size_t)> visit) {
  std::size_t part = 0;
  const auto visit_some = [&] {
    const std::scoped_lock lock(mutex_);
    for (std::size_t visited = 0; part < Topics::parts && visited < items_per_step; ++part) {
      visit(part);
      visited += topics_.part(part).size();
    }
    return part < Topics::parts;
  };
  while (visit_some()) (void)co_await yield();
}

}  // namespace netpark::gateway
