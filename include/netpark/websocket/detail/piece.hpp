#pragma once

#include <array>
#include <cstdint>

namespace netpark::ws {

enum class Opcode : std::uint8_t {
  continuation = 0,
  text = 1,
  binary = 2,
  close = 8,
  ping = 9,
  pong = 10,
};

using Mask = std::array<std::uint8_t, 4>;

/// What a reader must know of the bytes that it is about to take: a frame, or part of one.
struct Piece {
  Mask mask{};  // Turned to fit its first byte. Zeros for none.
  Opcode opcode = Opcode::continuation;
  bool is_compressed : 1 = false;
  bool is_final : 1 = false;  // Its frame is the last of a message.
  bool is_whole : 1 = false;  // It is all of a message, or of a control frame.
  bool ends_frame : 1 = false;
  bool is_ready : 1 = false;    // It is a message that needs no more work.
  bool is_refused : 1 = false;  // Taking it has ended the reading.
};

}  // namespace netpark::ws
