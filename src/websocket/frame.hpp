#pragma once

// The frames of RFC 6455, section 5. None of it needs a socket.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>
#include <netpark/io/framing.hpp>
#include <netpark/websocket/detail/piece.hpp>
#include <netpark/websocket/message.hpp>

namespace netpark::ws {

inline constexpr std::size_t largest_control_payload = 125;

struct FrameHeader {
  [[nodiscard]] bool is_control() const noexcept { return opcode >= Opcode::close; }

  std::uint64_t length = 0;
  Mask mask{};
  Opcode opcode{};
  std::uint8_t size = 0;  // Its own; 0 if it has not all come.
  bool is_final = false;
  bool is_compressed = false;
  bool is_masked = false;
  /// It breaks a rule that holds for every frame. Two bytes are enough to tell most of those.
  bool is_invalid = false;
};

inline FrameHeader parse_header(std::string_view bytes) noexcept {
  if (bytes.size() < 2) return {};
  const auto byte = [bytes](std::size_t place) { return static_cast<std::uint8_t>(bytes[place]); };
  FrameHeader header{.length = byte(1) & 0x7FU,
                     .opcode = static_cast<Opcode>(byte(0) & 0x0F),
                     .is_final = (byte(0) & 0x80) != 0,
                     .is_compressed = (byte(0) & 0x40) != 0,
                     .is_masked = (byte(1) & 0x80) != 0};
  header.is_invalid = (byte(0) & 0x30) != 0 || (byte(0) & 0x07) > 2 ||
                      (header.is_control() && (!header.is_final || header.is_compressed ||
                                               header.length > largest_control_payload));
  std::size_t size = 2;
  if (header.length > 125) {
    size += header.length == 126 ? 2 : 8;
    if (bytes.size() < size) return header;
    header.length = 0;
    for (std::size_t place = 2; place < size; ++place) {
      header.length = header.length << 8 | byte(place);
    }
    header.is_invalid |= header.length >> 63 != 0;
  }
  if (header.is_masked) {
    if (bytes.size() < size + header.mask.size()) return header;
    for (std::uint8_t& key : header.mask) key = byte(size++);
  }
  header.size = static_cast<std::uint8_t>(size);
  return header;
}

/// The header of an unmasked frame that is a whole message.
Framing::Envelope header_for(Opcode opcode, std::size_t length,
                             bool is_compressed = false) noexcept;
/// Writes such frames. It cannot read them.
const Framing& plain_frames(Type type) noexcept;

/// A whole frame. A client's gets a fresh mask.
Buffer encode_frame(Opcode opcode, Bytes payload, bool is_masked, bool is_compressed = false);

/// Masks or unmasks in place. True if the result is all ASCII, which spares text a second pass.
bool apply_mask(MutableBytes bytes, Mask mask) noexcept;
/// The mask for the bytes that follow `count` others.
Mask turned(Mask mask, std::uint64_t count) noexcept;

[[nodiscard]] bool may_be_sent(std::uint16_t close_code) noexcept;
/// The payload of a close frame. A reason is cut to fit, and left out if it is not UTF-8.
Buffer close_payload(std::uint16_t code, std::string_view reason);

}  // namespace netpark::ws
