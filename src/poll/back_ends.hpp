#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include <netpark/poll/poller.hpp>

namespace netpark::poll {

struct BackEnd {
  std::string_view name;
  std::unique_ptr<Poller> (*open)();
};

/// Those that this build has, the default first.
std::span<const BackEnd> back_ends() noexcept;

/// The place among `known` of `name`, or else of the one in `NETPARK_POLLER`, or else the first.
/// Throws `std::invalid_argument`, with the list.
std::size_t choose(std::string_view name, std::span<const std::string_view> known);

std::unique_ptr<Poller> open_edge_triggered_epoll();
std::unique_ptr<Poller> open_level_triggered_epoll();
std::unique_ptr<Poller> open_kqueue();
std::unique_ptr<Poller> open_poll();

/// For calls that count in milliseconds, where -1 is for ever. A long wait may end early.
inline int to_milliseconds(Poller::Timeout timeout) noexcept {
  using namespace std::chrono;
  if (!timeout) return -1;
  const auto limit = std::clamp<nanoseconds>(*timeout, nanoseconds::zero(), days(1));
  return static_cast<int>(ceil<milliseconds>(limit).count());
}

}  // namespace netpark::poll
