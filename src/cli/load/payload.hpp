#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace netpark::cli {

/// An endless loop of random bytes. Each connection sends a run of it from a position of its own,
/// so messages differ by connection and by sequence, yet cost nothing to make and a `memcmp` to
/// check. Misrouted, repeated, reordered and dropped bytes all show as a mismatch.
class Payload {
 public:
  explicit Payload(std::size_t message_size);
  /// A loop of given messages, such as encoded ones. A run ends only between two, or at its limit.
  explicit Payload(const std::string& loop) : period_(loop.size()), bytes_(loop + loop) {}

  [[nodiscard]] std::size_t period() const { return period_; }

  /// The message at which connection number `connection` starts.
  [[nodiscard]] static std::uint64_t start_of(std::size_t connection);

  /// The bytes from `position` on: `limit` of them, or as many as lie together in memory.
  [[nodiscard]] std::string_view run_at(std::uint64_t position, std::uint64_t limit) const;

  /// The index of the first of `bytes` that is not what belongs at `position` and after.
  [[nodiscard]] std::optional<std::size_t> first_mismatch(std::uint64_t position,
                                                          std::string_view bytes) const;

 private:
  std::size_t period_;
  std::string bytes_;  // The loop, unrolled so that a long run can start anywhere in it.
};

/// An endless series of messages of one size.
struct Messages {
  [[nodiscard]] std::uint64_t position_of(std::uint64_t message) const {
    return message % bytes->period() * size;
  }

  std::shared_ptr<const Payload> bytes;
  std::size_t size = 0;
};

}  // namespace netpark::cli
