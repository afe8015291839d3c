#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string_view>
#include <utility>

#include <netpark/base/buffer.hpp>
#include <netpark/runtime/clock.hpp>

#include "gateway/cursor.hpp"
#include "gateway/topics.hpp"

namespace netpark::gateway {

/// The latest messages of all topics, with no hole between them.
class History {
 public:
  struct Entry {
    [[nodiscard]] std::string_view json() const noexcept {
      return frame.view().substr(frame.size() - json_size);
    }

    Buffer frame;  // As a WebSocket gets it.
    std::size_t json_size;
    Topic* topic;  // Null for a number that the broker has used for no message.
    Clock::time_point time;
  };

  explicit History(Cursor start) noexcept : start_(start) {}

  /// The earliest cursor from which nothing is missing, and the latest.
  [[nodiscard]] Cursor start() const noexcept { return start_; }
  [[nodiscard]] Cursor end() const noexcept {
    return {start_.epoch, start_.sequence + entries_.size()};
  }
  [[nodiscard]] bool reaches(Cursor cursor) const noexcept {
    return cursor.epoch == start_.epoch && cursor.sequence >= start_.sequence &&
           cursor.sequence <= end().sequence;
  }

  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  [[nodiscard]] const Entry& oldest() const noexcept { return entries_.front(); }
  [[nodiscard]] const Entry& at(std::uint64_t sequence) const noexcept {
    return entries_[sequence - start_.sequence - 1];
  }

  /// Each keeps the topic's index in step. If `add` throws, nothing has changed.
  void add(Entry entry) {
    const Entry& added = entries_.emplace_back(std::move(entry));
    try {
      if (added.topic != nullptr) added.topic->index.add(end().sequence);
    } catch (...) {
      entries_.pop_back();
      throw;
    }
    bytes_ += weight_of(added);
  }
  void forget_oldest(Topics& topics) noexcept {
    bytes_ -= weight_of(oldest());
    if (Topic* const topic = oldest().topic) {
      topic->index.forget_oldest();
      topics.remove_if_unused(*topic);
    }
    entries_.pop_front();
    ++start_.sequence;
  }

 private:
  /// All the memory that it holds, so that the limit is true for tiny messages too.
  static std::size_t weight_of(const Entry& entry) noexcept {
    constexpr std::size_t headers = 32;          // The buffer's, and its place in the index.
    constexpr std::size_t topic_overhead = 144;  // Its place in the table, and its index.
    const bool is_alone_in_topic = entry.topic != nullptr && entry.topic->index.size() == 1;
    return entry.frame.capacity() + sizeof(Entry) + headers +
           (is_alone_in_topic ? sizeof(Topic) + topic_overhead + entry.topic->name.size() : 0);
  }

  Cursor start_;
  std::deque<Entry> entries_;
  std::size_t bytes_ = 0;
};

}  // namespace netpark::gateway
