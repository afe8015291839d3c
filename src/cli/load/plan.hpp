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

inline constexpr std::size_t max_connections = 1'000'000;
inline constexpr std::size_t max_size = std::size_t{1} << 30U;
inline constexpr std::size_t max_in_flight = 65'536;
inline constexpr std::size_t max_rate = 1'000'000'000;
inline constexpr std::size_t max_publishers = 1024;

enum class Mode : std::uint8_t {
  echo,     ///< Keep the connections busy.
  idle,     ///< Exchange one message on each connection, then hold it open.
  churn,    ///< Use a new connection for each message.
  fan_out,  ///< Publish on one connection, and receive on all.
  pub_sub,  ///< Subscribe on all, and publish to a gateway by HTTP.
};

/// In the order of `Mode`.
inline constexpr std::array<std::string_view, 5> mode_names{"echo", "idle", "churn", "fan-out",
                                                            "pub-sub"};

/// How a gateway words its messages, and how a subscriber resumes.
enum class Dialect : std::uint8_t {
  netpark,
  nchan,
  plain,  ///< Payloads come as they are, and nobody resumes.
};

/// In the order of `Dialect`.
inline constexpr std::array<std::string_view, 3> dialect_names{"netpark", "nchan", "plain"};

/// Where netpark's gateway has its topics.
inline constexpr std::string_view topics_path = "/topics/";

/// What only `Mode::pub_sub` has.
struct PubSub {
  /// The header line that carries a connection's token, or nothing.
  [[nodiscard]] std::string authorization(std::size_t connection) const {
    if (tokens.empty()) return {};
    return "Authorization: Bearer " + tokens[connection % tokens.size()] + "\r\n";
  }

  Dialect dialect = Dialect::netpark;
  std::size_t topics = 1;
  std::size_t publishers = 4;
  std::vector<std::string> tokens;
  bool reconnect = false;
  bool live_checkpoints = false;
};

/// What `netpark load` was asked to do. These defaults are the command's.
struct Plan {
  [[nodiscard]] Address source_of(std::size_t connection) const {
    return sources.empty() ? Address() : sources[connection % sources.size()];
  }

  [[nodiscard]] std::string topic_path(std::size_t topic) const {
    return target.path + std::to_string(topic);
  }
  [[nodiscard]] std::string topic_name(std::size_t topic) const {
    return topic_path(topic).substr(target.path.starts_with(topics_path) ? topics_path.size() : 0);
  }

  Target target;
  std::string roots_file;  ///< Empty trusts the system's.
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
  bool reports_json = false;
  PubSub pub_sub;
};

}  // namespace netpark::cli
