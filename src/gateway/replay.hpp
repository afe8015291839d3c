#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <netpark/base/buffer.hpp>

#include "gateway/cursor.hpp"
#include "gateway/history.hpp"
#include "gateway/topics.hpp"

namespace netpark::gateway {

/// How far a subscriber has come with topics that are not live yet. It refers to nothing in the
/// hub, so the history may move on between its steps.
struct CatchUp {
  std::vector<std::string> topics;
  std::optional<Cursor> position;  // With none, it starts from the present.
  std::string ref;                 // Of the command.
  bool has_begun = false;
  /// The sequence numbers that follow the position, the next one last. They are at least as many as
  /// the topics, so the cost of finding them grows with the messages, and not with the steps.
  std::vector<std::uint64_t> upcoming;
};

/// All that one step sends.
struct ReplayStep {
  Buffer bytes;
  std::size_t messages = 0;
  std::size_t gaps = 0;
  bool is_last = false;
};

/// Encodes about `budget` bytes of what comes next, and moves `progress` past them. It leaves out
/// the topics that the subscriber has already. The caller holds the hub's lock.
ReplayStep next_replay_step(Subscriber& subscriber, CatchUp& progress, Topics& topics,
                            const History& history, std::size_t budget);

}  // namespace netpark::gateway
