#pragma once

#include <cstddef>
#include <system_error>

#include <netpark/netpark.hpp>

namespace netpark::cli {

/// The cause of an error whose `transferred()` is the count of right bytes before a wrong one.
inline constexpr std::errc wrong_reply = std::errc::bad_message;

/// One connection's side of a protocol. Pacing and timing know nothing else about it, so another
/// framing or protocol is another implementation. One task may send while another receives.
class Client {
 public:
  Client() = default;
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  virtual ~Client() = default;

  virtual Task<Result<void>> connect() = 0;

  /// Sends the next `count` requests together.
  virtual Task<Result<void>> send(std::size_t count) = 0;

  /// Reads and checks the next reply. Fails with `wrong_reply`, or `timeout` after a silence.
  virtual Task<Result<void>> receive() = 0;

  /// Succeeds if the connection stays open, and nothing arrives, until `end`.
  virtual Task<Result<void>> stay_idle(Clock::time_point end) = 0;

  /// `connect` may follow.
  virtual void close() = 0;
};

}  // namespace netpark::cli
