#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_set>

#include "gateway/audience.hpp"
#include "gateway/topic_index.hpp"
#include "gateway/topic_name.hpp"

namespace netpark::gateway {

/// It exists while it has a subscriber, or a message in the history. There may be one for each
/// connection.
struct Topic {
  const std::string name;
  Audience audience;
  TopicIndex index;
};

/// A hash table in many parts, so that it never pauses long to grow, and a walk can stop between
/// two of them.
class Topics {
 public:
  /// Both the hash and the equality.
  struct ByName {
    using is_transparent = void;

    std::size_t operator()(const auto& key) const { return hash_of_topic(name_of(key)); }
    bool operator()(const auto& left, const auto& right) const noexcept {
      return name_of(left) == name_of(right);
    }
    static std::string_view name_of(const Topic& topic) noexcept { return topic.name; }
    static std::string_view name_of(std::string_view name) noexcept { return name; }
  };
  using Part = std::unordered_set<Topic, ByName, ByName>;
  static constexpr std::size_t parts = 256;

  /// Null if there is none.
  [[nodiscard]] Topic* find(std::string_view name);
  Topic& find_or_add(const std::string& name);
  void remove_if_unused(Topic& topic) noexcept;

  /// It must not have that topic already.
  void seat(Subscriber& subscriber, Topic& topic);
  /// It must have that topic, which may be gone afterwards.
  void unseat(Subscriber& subscriber, Topic& topic) noexcept;

  [[nodiscard]] static std::size_t part_of(std::string_view name) {
    return hash_of_topic(name) % parts;
  }
  [[nodiscard]] const Part& part(std::size_t number) const noexcept { return parts_[number]; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t seats() const noexcept { return seats_; }

 private:
  std::array<Part, parts> parts_;
  std::size_t size_ = 0;
  std::size_t seats_ = 0;
};

}  // namespace netpark::gateway
