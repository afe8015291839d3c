#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <netpark/base/address.hpp>
#include <netpark/tls/context.hpp>

#include "frame_format.hpp"
#include "target.hpp"

namespace netpark::cli {

enum class Mode : std::uint8_t {
  echo,     ///< Keep the connections busy.
  idle,     ///< Exchange one message on each connection, then hold it open.
  churn,    ///< Use a new connection for each message.
  fan_out,  ///< Publish on one connection, and receive on all.
};

/// In the order of `Mode`.
inline constexpr std::array<std::string_view, 4> mode_names{"echo", "idle", "churn", "fan-out"};

/// What `netpark load` was asked to do. These defaults are the command's.
struct Plan {
  [[nodiscard]] Address source_of(std::size_t connection) const {
    return sources.empty() ? Address() : sources[connection % sources.size()];
  }

  Target target;
  tls::ClientContext tls;
  FrameFormat format;
  bool text = false;                 ///< The type of WebSocket messages.
  std::optional<std::string> reply;  ///< What the server answers, in place of an echo.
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
