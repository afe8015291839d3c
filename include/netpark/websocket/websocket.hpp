#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>
#include <netpark/base/error.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/task.hpp>
#include <netpark/websocket/message.hpp>
#include <netpark/websocket/operations.hpp>

namespace netpark::ws {

/// The codes of RFC 6455. Those from 3000 to 4999 are for applications.
enum CloseCode : std::uint16_t {
  normal_closure = 1000,
  going_away = 1001,
  protocol_error = 1002,
  unsupported_data = 1003,
  no_status = 1005,         ///< The peer's close frame had no code. Sending it sends none.
  abnormal_closure = 1006,  ///< There was no close frame. It cannot be sent.
  invalid_payload = 1007,
  policy_violation = 1008,
  message_too_big = 1009,
  internal_error = 1011,
  try_again_later = 1013,
};

struct CloseStatus {
  std::uint16_t code;
  std::string reason;
};

/// For either end. A time of 0 is never.
struct Options {
  /// Of a whole message, after inflating; at most 1 GiB. Past it, the connection is closed.
  std::size_t max_message = default_frame_limit;
  /// While a read waits, a peer that was silent for this long gets a ping, and is disconnected if
  /// it stays so for as long again.
  Clock::duration ping_interval = std::chrono::seconds(20);
  /// A write that waits disconnects a peer that has taken nothing for this long.
  Clock::duration write_timeout = std::chrono::seconds(60);
  /// Offers, or accepts, permessage-deflate. Each message is compressed by itself, so it costs a
  /// connection no memory.
  bool compression = false;
};

/// One end of a WebSocket. Copies of the handle share it, any task or thread may call any method,
/// and frames never interleave. The last handle drops the connection: `close` is the polite end.
///
/// Pings and the peer's close are answered by `read`, so some task must read.
class WebSocket {
 public:
  WebSocket() = default;

  /// Waits for a whole message, and holds no memory until part of one comes. It can be a branch of
  /// `select`, and one that is cancelled loses nothing. The peer's close frame is `eof`.
  ///
  /// These end the connection: `unexpected_eof` (no close frame), `invalid_frame` (the peer broke
  /// the protocol), `frame_too_large`, and `timeout` for a peer that ignores pings.
  ReadOperation read() const noexcept { return ReadOperation(conn_); }

  /// Whether it holds bytes that no `read` has given out: after one that has timed out, part of a
  /// message. No read may be under way.
  [[nodiscard]] bool has_buffered_input() const noexcept;
  /// How many pings, pongs and closes its reads have dealt with, for a limit on a peer's rate. It
  /// wraps around.
  [[nodiscard]] std::uint32_t control_frames_received() const noexcept;

  /// Each queues a message as `Conn::enqueue` does. After a close frame, they fail with
  /// `std::errc::broken_pipe`. Text that is not UTF-8 fails with `invalid_frame`.
  WriteOperation write_text(Bytes text) const { return {conn_, Type::text, text}; }
  WriteOperation write_binary(Bytes bytes) const { return {conn_, Type::binary, bytes}; }
  /// A large one is not copied.
  WriteOperation write(Message&& message) const noexcept { return {conn_, std::move(message)}; }
  WriteOperation write(const Message& message) const noexcept { return write(Message(message)); }
  /// It never waits, as `Conn::try_write`.
  Result<void> try_write(Type type, Bytes bytes, std::size_t limit = outbox_limit) const;

  /// Sends a close frame after what is queued, discards messages until the peer's, and closes the
  /// connection, at the latest after `limit`. `reason` is cut to 123 bytes. It fails if the peer
  /// did not answer. Throws `std::invalid_argument` for a code that may not be sent.
  Task<Result<void>> close(std::uint16_t code = normal_closure, std::string_view reason = {},
                           Deadline limit = std::chrono::seconds(5)) const;
  /// Why reading has ended, once it has: the peer's close frame, or the fault that was found.
  [[nodiscard]] std::optional<CloseStatus> close_status() const;

  /// The subprotocol that was agreed, or none.
  [[nodiscard]] std::string protocol() const;
  /// Whether permessage-deflate was agreed.
  [[nodiscard]] bool is_compressed() const noexcept;
  /// For its addresses, deadlines and `abort`. Do not read it, and write only what `encode` gives.
  [[nodiscard]] const Conn& conn() const noexcept { return conn_; }

  friend bool operator==(const WebSocket&, const WebSocket&) = default;

 private:
  friend class Session;

  explicit WebSocket(Conn conn) noexcept : conn_(std::move(conn)) {}

  Conn conn_;
};

}  // namespace netpark::ws
