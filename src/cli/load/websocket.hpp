#pragma once

// The client's side of RFC 6455's frames. Unlike a full WebSocket, it can encode its messages ahead
// of time, and check replies without assembling them. It shares nothing with netpark::http, so that
// it builds without that, and a mistake there cannot pass its checks.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "checker.hpp"

namespace netpark::cli {

enum class Opcode : std::uint8_t {
  continuation = 0,
  text = 1,
  binary = 2,
  close = 8,
  ping = 9,
  pong = 10,
};

/// A whole message, masked.
[[nodiscard]] std::string client_frame(Opcode opcode, std::string_view payload);

/// Expects messages of one type, in any fragments. It answers pings.
class FrameChecker : public Checker {
 public:
  /// If there is a `message_size`, a header that does not fit it is refused at once.
  explicit FrameChecker(Opcode type, std::optional<std::uint64_t> message_size = {})
      : type_(type), expected_size_(message_size) {}

  std::size_t take(std::string_view bytes, std::string& answers) final;

 private:
  /// Takes the next bytes of a message. Throws `WrongReply`.
  virtual void take_data(std::string_view piece, bool ends_message) = 0;

  struct Header {
    Opcode opcode = Opcode::continuation;
    bool is_final = false;
    std::uint64_t payload_size = 0;

    [[nodiscard]] bool is_control() const { return opcode >= Opcode::close; }
  };

  /// Each of these removes what it takes from `bytes`, and says whether that was all of its part.
  bool take_header(std::string_view& bytes);
  bool take_payload(std::string_view& bytes);

  void begin_frame(std::string_view header);
  /// Whether the frame completes a message.
  bool end_frame(std::string& answers);

  Opcode type_;
  std::optional<std::uint64_t> expected_size_;
  Header frame_;                    // Its `payload_size` counts down.
  std::string partial_;             // A split header, or a control frame's payload.
  std::uint64_t message_size_ = 0;  // Of the fragments so far.
  bool in_frame_ = false;
  bool in_message_ = false;
};

/// For messages whose every byte is known ahead.
class WebSocketChecker final : public FrameChecker {
 public:
  WebSocketChecker(Opcode type, Expectation payloads)
      : FrameChecker(type, payloads.message_size()), payloads_(payloads) {}

 private:
  void take_data(std::string_view piece, bool /*ends_message*/) override { payloads_.take(piece); }

  Expectation payloads_;
};

}  // namespace netpark::cli
