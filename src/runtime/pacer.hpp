#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "runtime/home.hpp"

namespace netpark::detail {

struct Progress {
  unsigned tasks = 0;
  unsigned operations = 0;  ///< What those tasks awaited.
};

/// Learns how long a worker's tasks take, and from that how many to run between looks at the
/// clock, and whether they are worth moving to another CPU.
class Pacer {
 public:
  /// How long a worker runs tasks before it sends their writes and looks at its timers.
  static constexpr std::chrono::nanoseconds slice = std::chrono::microseconds(50);

  [[nodiscard]] unsigned stride() const noexcept { return stride_; }
  [[nodiscard]] Sharing sharing() const noexcept { return sharing_; }

  void record(Progress progress, std::chrono::nanoseconds elapsed) noexcept {
    tasks_ += progress.tasks;
    operations_ += progress.operations;
    elapsed_ += elapsed;
    if (elapsed_ < slice && tasks_ < longest_stride) return;

    const std::chrono::nanoseconds average =
        std::max(elapsed_ / tasks_, std::chrono::nanoseconds(1));
    stride_ = static_cast<unsigned>(std::clamp<std::int64_t>(slice / average, 1, longest_stride));
    if (average < worth_moving || elapsed_ < operations_ * least_work_per_operation) {
      sharing_ = Sharing::none;
    } else {
      sharing_ = average < worth_a_wake_up ? Sharing::between_tasks : Sharing::at_once;
    }
    tasks_ = operations_ = 0;
    elapsed_ = {};
  }

 private:
  static constexpr unsigned longest_stride = 128;
  static constexpr std::chrono::nanoseconds worth_moving{500};
  /// Tasks that do little but pass items and locks around would only fight over them.
  static constexpr std::chrono::nanoseconds least_work_per_operation{100};
  static constexpr std::chrono::nanoseconds worth_a_wake_up = std::chrono::microseconds(20);

  unsigned stride_ = 1;
  Sharing sharing_ = Sharing::at_once;
  unsigned tasks_ = 0;
  unsigned operations_ = 0;
  std::chrono::nanoseconds elapsed_{};
};

}  // namespace netpark::detail
