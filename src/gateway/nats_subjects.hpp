#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace netpark::gateway::nats {

/// The subjects of one stream, in one epoch. They begin with `netpark.STREAM.EPOCH.`, so a publish
/// that was meant for one epoch cannot be stored in another.
class Subjects {
 public:
  Subjects(std::string_view stream, std::uint64_t epoch);
  /// The reverse of `all`.
  static std::optional<Subjects> parse(std::string_view stream, std::string_view pattern);

  [[nodiscard]] std::uint64_t epoch() const noexcept { return epoch_; }
  /// The pattern that the stream listens to.
  [[nodiscard]] std::string all() const { return prefix_ + '>'; }
  [[nodiscard]] bool contains(std::string_view subject) const noexcept {
    return subject.starts_with(prefix_);
  }

  /// The name is one token of base64url, so that `.`, `*` and `>` stay text.
  ///
  /// `serial` counts a node's messages, and gives a last token that changes every so often. When
  /// nats-server 2.9 drops a message, it searches for the next one of that subject, which among
  /// 10,000 topics takes a millisecond. This way the next one is near, or there is none.
  [[nodiscard]] std::string of_topic(std::string_view topic, std::uint32_t serial) const;
  /// No value unless the subject has that form, and a good name.
  [[nodiscard]] std::optional<std::string> topic_of(std::string_view subject) const;
  /// Its payload is the user.
  [[nodiscard]] std::string disconnect() const { return prefix_ + "disconnect"; }
  /// Nothing is published to it.
  [[nodiscard]] std::string unused() const { return prefix_ + "unused"; }

 private:
  std::uint64_t epoch_;
  std::string prefix_;
  std::string topics_prefix_;
};

}  // namespace netpark::gateway::nats
