#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <netpark/base/detail/spin_lock.hpp>
#include <netpark/websocket/upgrade.hpp>
#include <netpark/websocket/websocket.hpp>

#include "io/stream.hpp"
#include "websocket/decoder.hpp"

namespace netpark::ws {

using netpark::detail::Stream;

/// All that a WebSocket adds to its connection, which owns it.
class Session final : public netpark::detail::Annex {
 public:
  enum class Role : std::uint8_t { server, client };

  /// Takes a connection whose handshake is over. If that is closed, so is the result.
  static WebSocket open(const Conn& conn, Role role, const detail::Agreement& agreement);
  static Session& of(Stream& stream) noexcept { return static_cast<Session&>(stream.annex()); }
  /// Null for an empty handle.
  static Session* of(const Conn& conn) noexcept {
    Stream* stream = netpark::detail::stream_of(conn);
    return stream != nullptr ? &of(*stream) : nullptr;
  }

  Session(Role role, const detail::Agreement& agreement);

  [[nodiscard]] bool is_client() const noexcept { return role_ == Role::client; }
  [[nodiscard]] bool is_compressed() const noexcept { return window_bits_ != 0; }
  [[nodiscard]] std::uint8_t window_bits() const noexcept { return window_bits_; }
  [[nodiscard]] std::string protocol();
  [[nodiscard]] Clock::duration write_timeout() const noexcept { return write_timeout_; }

  // Writing.

  /// Whether it neither masks nor compresses.
  [[nodiscard]] bool writes_plainly() const noexcept { return !is_client() && !is_compressed(); }
  /// The frame for a message, or no value if it is the plain one.
  [[nodiscard]] std::optional<Buffer> encode_unless_plain(Type type, Bytes payload) const {
    return writes_plainly() ? std::nullopt : encode(type, payload);
  }
  /// Only the first counts, and nothing is sent after it.
  void send_close(Stream& stream, std::uint16_t code, std::string_view reason) const noexcept;

  // Reading. All but `finish` is for the read that has the inbox.

  [[nodiscard]] Framing::Scan scan(std::string_view bytes, Piece& piece) noexcept {
    const Errc ended = ending();
    return ended == Errc() ? decoder_.scan(bytes, piece) : Framing::Scan::refuse(ended);
  }
  /// Each says whether a frame is a whole message, which the caller will now take by itself.
  [[nodiscard]] bool accepts_whole(const FrameHeader& header, std::size_t available) noexcept {
    return decoder_.is_whole_message(header, available) && accepts_message();
  }
  [[nodiscard]] bool accepts_short(std::string_view bytes) noexcept {
    return decoder_.is_short_message(bytes) && accepts_message();
  }
  [[nodiscard]] bool is_gathering() const noexcept { return decoder_.is_gathering(); }
  [[nodiscard]] std::uint32_t control_frames() const noexcept {
    return control_frames_.load(std::memory_order_relaxed);
  }
  /// Deals with a piece. Only for a ping does it use `stream`.
  void take(Stream& stream, Piece& piece, Buffer& bytes) noexcept;
  /// False if it is no message, or not a valid one; reading has then ended.
  [[nodiscard]] bool finish(const Piece& message, Buffer& bytes) noexcept;

  /// What reads fail with from now on, if anything.
  [[nodiscard]] Errc ending() const noexcept { return ending_.load(std::memory_order_relaxed); }
  /// Only the first counts.
  void end(Errc cause, std::uint16_t code, std::string_view reason = {}) noexcept;
  /// Once reading has ended: tells the peer.
  void answer_ending(Stream& stream) noexcept;
  [[nodiscard]] std::optional<CloseStatus> close_status();

  // Finding dead peers.

  [[nodiscard]] Deadline next_check() const noexcept {
    return next_check_.load(std::memory_order_relaxed);
  }
  /// Pings, or disconnects, if it is time to.
  void check_peer(Stream& stream) noexcept;

 private:
  using Milliseconds = std::chrono::duration<std::uint32_t, std::milli>;
  class LatePong;

  /// What few sessions have, or only at their end.
  struct Notes {
    std::string protocol;
    std::string close_reason;
    std::optional<Buffer> late_pong;
  };

  bool accepts_message() noexcept {
    if (ending() != Errc()) return false;
    has_heard_.store(true, std::memory_order_relaxed);
    return true;
  }
  [[nodiscard]] std::optional<Buffer> encode(Type type, Bytes payload) const;
  void send_control(Stream& stream, Opcode opcode, Bytes payload) const;
  void answer_ping(Stream& stream, Buffer payload);
  void send_late_pong(Stream& stream) noexcept;
  void take_close(std::string_view payload) noexcept;
  Notes& notes_locked();

  Decoder decoder_;
  std::unique_ptr<Notes> notes_;
  std::atomic<Clock::time_point> next_check_;
  const Milliseconds ping_interval_;
  const Milliseconds write_timeout_;
  std::uint32_t progress_at_check_ = 0;
  std::atomic<std::uint32_t> control_frames_{0};
  std::uint16_t close_code_ = 0;
  const Role role_;
  const std::uint8_t window_bits_;
  std::atomic<Errc> ending_{};
  std::atomic<bool> has_heard_{false};  // Since the last check.
  bool has_pinged_ = false;
  netpark::detail::SpinLock lock_;  // Guards all that a read does not change as it takes a frame.
};

}  // namespace netpark::ws
