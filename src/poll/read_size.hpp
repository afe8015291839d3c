#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace netpark::poll {

/// How much memory a connection's next pooled read takes. It grows fast, since each read that falls
/// short costs a call. It shrinks until reads fill half of it, and so need no copy.
class ReadSize {
 public:
  [[nodiscard]] std::size_t bytes() const noexcept { return std::size_t{1} << log2_; }

  void record(std::size_t received, bool filled) noexcept {
    if (filled) {
      log2_ = std::min<std::uint8_t>(log2_ + 2, largest_log2);
    } else if (received < bytes() / 2 - slack && log2_ > smallest_log2) {
      --log2_;
    }
  }

 private:
  static constexpr std::size_t slack = 64;  // More than a block's header.
  static constexpr std::uint8_t smallest_log2 = 12;
  static constexpr std::uint8_t largest_log2 = 18;

  std::uint8_t log2_ = smallest_log2;
};

}  // namespace netpark::poll
