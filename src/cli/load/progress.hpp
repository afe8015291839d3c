#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <thread>

namespace netpark::cli {

/// While it lives, keeps one line up to date on standard error, if that is a terminal:
/// "measuring: 2 s, 310,442 messages". It erases the line at the end, and borrows the texts.
class Progress {
 public:
  /// Another thread calls it.
  using Count = std::function<std::uint64_t()>;

  Progress(std::string_view stage, std::string_view unit, const Count& done);

 private:
  std::jthread painter_;  // Not a task, so that a slow terminal never holds up a worker.
};

}  // namespace netpark::cli
