#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <netpark/base/address.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/tls/context.hpp>

namespace netpark::gateway {

struct AccessSettings {
  /// A token that any of these verifies is good: secrets, or public keys in PEM form. With none,
  /// there are no tokens, and the gateway serves this machine alone.
  std::vector<std::string> keys;
  /// The one algorithm that tokens may have.
  std::string algorithm = "HS256";
  /// Pages that may use cookies and CORS, as `https://example.com`.
  std::vector<std::string> allowed_origins;
  /// Addresses or networks, as `10.0.0.0/8`, whose `X-Forwarded-For` is believed.
  std::vector<std::string> trusted_proxies;
};

/// The most descriptors that a gateway keeps back from subscribers: for its listeners, its broker,
/// publishers, and those who are told to come back later.
inline constexpr std::size_t spare_files = 512;

struct Limits {
  /// Subscribers at once. 0 is what the limit on open files leaves room for.
  std::size_t connections = 0;
  std::size_t topics_per_connection = 1000;
  /// The bytes of one payload. A batch may have four times as many.
  std::size_t message_size = std::size_t{1} << 20;
  /// How long a WebSocket client may take to finish a message that it has begun.
  Clock::duration message_time = std::chrono::seconds(30);
  /// Messages and pings a second from one WebSocket client, which may save up ten seconds' worth.
  std::size_t client_rate = 200;
  /// Bytes that may wait for one subscriber.
  std::size_t backlog = std::size_t{8} << 20;
  /// The size of each of a subscriber's two buffers in the kernel.
  std::size_t socket_buffer = std::size_t{64} << 10;
  /// The process's resident bytes. 0 is three quarters of what the machine or its cgroup has.
  std::size_t memory = 0;
};

/// Of the one log that all topics share.
struct HistorySettings {
  std::size_t size = std::size_t{128} << 20;
  Clock::duration age = std::chrono::minutes(10);
};

struct NatsSettings {
  /// Empty for a gateway that stands alone.
  std::string url;
  /// Nodes that name the same JetStream stream share their topics.
  std::string stream = "netpark";
};

struct Settings {
  Address listen{Address::Ipv4{127, 0, 0, 1}, 8080};
  std::optional<Address> admin;
  /// For both addresses.
  std::optional<tls::ServerContext> tls;
  AccessSettings access;
  Limits limits;
  HistorySettings history;
  NatsSettings nats;
  Clock::duration heartbeat = std::chrono::seconds(25);
  /// A shutdown spreads its closes over this long.
  Clock::duration drain = std::chrono::seconds(3);
};

// These throw `std::invalid_argument` for what `serve` would refuse. They open nothing.

/// Only whether each key, origin and proxy is well formed.
void validate(const AccessSettings& access);
/// That, and every other setting.
void validate(const Settings& settings);

}  // namespace netpark::gateway
