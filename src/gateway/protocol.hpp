#pragma once

// The JSON that the gateway sends, as in docs/gateway-protocol.md.

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "gateway/cursor.hpp"
#include "gateway/dismissal.hpp"
#include "gateway/publication.hpp"
#include "gateway/refusal.hpp"

namespace netpark::gateway {

/// A message's JSON but for its id, so that the slow part can be done before it has one.
class Draft {
 public:
  explicit Draft(const Publication& message);

  /// The pieces of the JSON, which last as long as the draft and `id`.
  [[nodiscard]] std::array<Bytes, 5> with_id(std::string_view id) const noexcept;

 private:
  std::string before_id_;
  std::variant<Buffer, std::string> data_;  // The payload itself, if it needs no encoding.
  bool is_base64_ = false;
};

/// What takes the place of a message's closing brace in a marked replay.
inline constexpr std::string_view replay_mark = R"(,"replay":true})";

namespace json {

std::string id(Cursor cursor);
std::string ids(std::span<const Cursor> cursors);
std::string gap(std::string_view topic);
std::string closing(const DismissalFacts& facts);
std::string error(std::string_view reason);

// The answers to commands.
std::string subscribed(std::span<const std::string> topics, Cursor cursor, std::string_view ref);
std::string replaying(std::span<const std::string> topics, Cursor since, std::string_view ref);
std::string unsubscribed(std::span<const std::string> topics, std::string_view ref);
std::string published(Cursor cursor, std::string_view ref);
std::string refreshed(std::string_view ref);
std::string refused(const Refusal& refusal, std::string_view ref);

}  // namespace json
}  // namespace netpark::gateway
