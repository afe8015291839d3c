#include "gateway/event_log.hpp"

#include <utility>

#include <netpark/base/log.hpp>

namespace netpark::gateway {

void EventLog::warn(std::string line) {
  constexpr std::size_t lines_per_second = 10;
  std::size_t left_out = 0;
  {
    const std::scoped_lock lock(mutex_);
    if (!allowance_.take(1, lines_per_second)) {
      ++left_out_;
      return;
    }
    left_out = std::exchange(left_out_, 0);
  }
  if (left_out != 0) {
    line += " (after " + std::to_string(left_out) + " events that were not logged)";
  }
  log(LogLevel::warning, line);
}

}  // namespace netpark::gateway
