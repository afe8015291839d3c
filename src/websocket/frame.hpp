#pragma once

// The frames of RFC 6455, section 5. None of it needs a socket.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>
#include <netpark/io/framing.hpp>
#include <netpark/websocket/detail/piece.hpp>
#include <netpark/websocket/message.hpp>

namespace netpark::ws {

/// The longest whose length fits in a header of two bytes, as a control frame's must.
inline constexpr std::size_t largest_short_payload = 125;
inline constexpr std::size_t largest_control_payload = largest_short_payload;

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

[[gnu::always_inline]] inline FrameHeader parse_header(std::string_view bytes) noexcept {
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
  if (header.length > largest_short_payload) {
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
    std::memcpy(header.mask.data(), bytes.data() + size, header.mask.size());
    size += header.mask.size();
  }
  header.size = static_cast<std::uint8_t>(size);
  return header;
}

/// Of a masked frame whose length is in its second byte. The mask ends it.
inline constexpr std::size_t short_header_size = 2 + sizeof(Mask);
/// The length of such a frame. For any other, it is more than `largest_short_payload`.
constexpr std::size_t short_length(std::string_view header) noexcept {
  return static_cast<std::uint8_t>(header[1]) ^ 0x80U;
}

/// The first byte of a frame that is a whole message.
constexpr std::uint8_t first_byte_for(Opcode opcode, bool is_compressed = false) noexcept {
  return static_cast<std::uint8_t>(std::to_underlying(opcode) | (is_compressed ? 0xC0 : 0x80));
}

/// The header of such a frame, unmasked.
inline Framing::Envelope header_for(Opcode opcode, std::size_t length,
                                    bool is_compressed = false) noexcept {
  Framing::Envelope header{.prefix_size = 2};
  header.prefix[0] = first_byte_for(opcode, is_compressed);
  if (length <= largest_short_payload) {
    header.prefix[1] = static_cast<std::uint8_t>(length);
    return header;
  }
  const bool is_short = length <= 0xFFFF;
  header.prefix[1] = is_short ? 126 : 127;
  header.prefix_size = is_short ? 4 : 10;
  for (std::size_t place = header.prefix_size - 1U; length != 0; --place, length >>= 8) {
    header.prefix[place] = static_cast<std::uint8_t>(length);
  }
  return header;
}

/// Writes such frames. It cannot read them.
const Framing& plain_frames(Type type) noexcept;

/// A whole frame. A client's gets a fresh mask.
Buffer encode_frame(Opcode opcode, Bytes payload, bool is_masked, bool is_compressed = false);

[[nodiscard]] bool may_be_sent(std::uint16_t close_code) noexcept;
/// The payload of a close frame. A reason is cut to fit, and left out if it is not UTF-8.
Buffer close_payload(std::uint16_t code, std::string_view reason);

}  // namespace netpark::ws
