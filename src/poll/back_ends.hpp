#pragma once

#include <algorithm>
#include <chrono>
#include <memory>

#include <netpark/poll/poller.hpp>

namespace netpark::poll {

std::unique_ptr<Poller> open_edge_triggered_epoll();
std::unique_ptr<Poller> open_level_triggered_epoll();
std::unique_ptr<Poller> open_poll();

/// For calls that count in milliseconds, where -1 is for ever. A long wait may end early.
inline int to_milliseconds(Poller::Timeout timeout) noexcept {
  using namespace std::chrono;
  if (!timeout) return -1;
  const auto limit = std::clamp<nanoseconds>(*timeout, nanoseconds::zero(), days(1));
  return static_cast<int>(ceil<milliseconds>(limit).count());
}

}  // namespace netpark::poll
