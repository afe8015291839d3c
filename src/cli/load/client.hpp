#pragma once

#include <cstddef>

#include <netpark/netpark.hpp>

namespace netpark::cli {

/// One connection's side of a protocol. Pacing and timing know nothing else about it. One task may
/// send while another receives. Whatever reads can fail with `wrong_reply`.
class Client {
 public:
  Client() = default;
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  virtual ~Client() = default;

  virtual Task<Result<void>> connect() = 0;

  /// The bytes that each request takes on the wire.
  [[nodiscard]] virtual std::size_t request_size() const = 0;

  /// Sends the next `count` requests together.
  virtual Task<Result<void>> send(std::size_t count) = 0;

  /// Waits for the next reply, and gives how many have come, up to `most`. Fails with `timeout`
  /// after a silence.
  virtual Task<Result<std::size_t>> receive(std::size_t most) = 0;

  /// Succeeds if the connection stays open, and no reply arrives, until `end`.
  virtual Task<Result<void>> stay_idle(Clock::time_point end) = 0;

  /// `connect` may follow.
  virtual void close() = 0;
};

}  // namespace netpark::cli
