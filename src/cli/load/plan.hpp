#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <netpark/base/address.hpp>

namespace netpark::cli {

enum class Mode : std::uint8_t {
  echo,   ///< Keep the connections busy.
  idle,   ///< Exchange one message on each connection, then hold it open.
  churn,  ///< Use a new connection for each message.
};

/// In the order of `Mode`.
inline constexpr std::array<std::string_view, 3> mode_names{"echo", "idle", "churn"};

/// What `netpark load` was asked to do. These defaults are the command's.
struct Plan {
  Address target;
  std::vector<Address> sources;  ///< Local addresses, used in turn. Empty lets the system choose.
  Mode mode = Mode::echo;
  std::size_t connections = 100;
  std::size_t size = 64;
  std::size_t in_flight = 1;
  std::size_t rate = 0;  ///< Messages a second over all connections. 0 is a closed loop.
  std::chrono::nanoseconds warmup{};
  std::chrono::nanoseconds duration = std::chrono::seconds(5);
  std::chrono::nanoseconds timeout = std::chrono::seconds(10);
  bool checkpoints = false;
};

}  // namespace netpark::cli
