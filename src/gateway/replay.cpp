#include "gateway/replay.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "gateway/notice.hpp"
#include "gateway/protocol.hpp"
#include "gateway/subscriber.hpp"

namespace netpark::gateway {
namespace {

/// Gives the sequence numbers of several topics in their common order.
class Merge {
 public:
  void add(std::span<const std::uint64_t> run) {
    if (run.empty()) return;
    heap_.push_back(run);
    std::ranges::push_heap(heap_, starts_later);
  }

  [[nodiscard]] bool empty() const noexcept { return heap_.empty(); }

  std::uint64_t take() {
    std::ranges::pop_heap(heap_, starts_later);
    const std::span<const std::uint64_t> run = heap_.back();
    heap_.pop_back();
    add(run.subspan(1));
    return run.front();
  }

 private:
  static bool starts_later(std::span<const std::uint64_t> left,
                           std::span<const std::uint64_t> right) noexcept {
    return left.front() > right.front();
  }

  std::vector<std::span<const std::uint64_t>> heap_;
};

/// For `CatchUp::upcoming`: empty if nothing of its new topics comes after `position`.
std::vector<std::uint64_t> find_upcoming(Subscriber& subscriber, const CatchUp& progress,
                                         Topics& topics, Cursor position) {
  constexpr std::size_t fewest = 256;
  constexpr std::size_t per_topic = 4;
  Merge missed;
  for (const std::string& name : progress.topics) {
    const Topic* const topic = topics.find(name);
    if (topic == nullptr || subscriber.subscriptions.find(topic) != nullptr) continue;
    missed.add(topic->index.after(position.sequence));
  }
  const std::size_t most = std::max(fewest, per_topic * progress.topics.size());
  std::vector<std::uint64_t> upcoming;
  while (!missed.empty() && upcoming.size() < most) upcoming.push_back(missed.take());
  std::ranges::reverse(upcoming);
  return upcoming;
}

Buffer encode_replayed(const Subscriber& subscriber, const History::Entry& entry, Cursor id) {
  const std::string_view json = entry.json();
  if (subscriber.is_event_stream()) return event_of(json, id);
  if (!subscriber.is_live) return entry.frame;
  const std::array<Bytes, 2> pieces = {json.substr(0, json.size() - 1), replay_mark};
  return ws::encode(ws::Type::text, pieces);
}

Buffer encode_subscribed(const Subscriber& subscriber, const CatchUp& progress, Cursor cursor) {
  if (subscriber.is_event_stream()) return event_of(std::nullopt, cursor);
  return frame_of(json::subscribed(progress.topics, cursor, progress.ref));
}

}  // namespace

// A new connection is told first where it starts, and its replay is then like any messages. On a
// live one, the cursor is ahead of the replay, which is therefore marked, and confirmed at its end.
ReplayStep next_replay_step(Subscriber& subscriber, CatchUp& progress, Topics& topics,
                            const History& history, std::size_t budget) {
  ReplayStep step;
  std::string bytes;
  Cursor position = progress.position.value_or(history.end());
  std::vector<std::uint64_t>& upcoming = progress.upcoming;

  // Gaps come before any cursor: a client that had only the cursor would never learn of them.
  if (!history.reaches(position)) {
    position = history.start();
    upcoming.clear();
    for (const std::string& name : progress.topics) {
      if (subscriber.subscriptions.find(topics.find(name)) != nullptr) continue;
      bytes += Notice::of(json::gap(name)).for_transport_of(subscriber).view();
      ++step.gaps;
    }
  }
  if (!progress.has_begun && !subscriber.is_live) {
    bytes += encode_subscribed(subscriber, progress, position).view();
  } else if (!progress.has_begun && progress.position) {
    bytes += frame_of(json::replaying(progress.topics, position, progress.ref)).view();
  }
  for (;; ++step.messages) {
    if (upcoming.empty() && position != history.end()) {
      upcoming = find_upcoming(subscriber, progress, topics, position);
    }
    if (upcoming.empty() || (bytes.size() >= budget && step.messages != 0)) break;
    position.sequence = upcoming.back();
    upcoming.pop_back();
    bytes += encode_replayed(subscriber, history.at(position.sequence), position).view();
  }
  step.is_last = upcoming.empty();
  if (step.is_last && subscriber.is_live) {
    bytes += encode_subscribed(subscriber, progress, history.end()).view();
  }
  // What lies before the next message is of other topics, and to lose that is no gap.
  if (!step.is_last) position.sequence = upcoming.back() - 1;

  progress.position = position;
  progress.has_begun = true;
  step.bytes = Buffer::copy_of(bytes);
  return step;
}

}  // namespace netpark::gateway
