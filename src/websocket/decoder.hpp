#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <expected>
#include <memory>
#include <string_view>

#include <netpark/base/buffer.hpp>
#include <netpark/base/detail/pool.hpp>
#include <netpark/websocket/websocket.hpp>

#include "websocket/frame.hpp"

namespace netpark::ws {

/// Makes messages of one direction's bytes. It needs no socket, and between messages, no memory.
///
/// A message that is in one frame, and has all come, is only cut out. Anything else is gathered
/// piece by piece, so that a fault in it shows as soon as its bytes are there.
class Decoder {
 public:
  struct Limits {
    std::uint32_t max_message;
    bool expects_masks;
    bool allows_compression;
  };

  explicit Decoder(const Limits& limits) noexcept : limits_(limits) {}

  /// Finds the next piece, and describes it. It refuses with `invalid_frame` or `frame_too_large`.
  [[nodiscard]] Framing::Scan scan(std::string_view bytes, Piece& piece) noexcept;

  /// Whether `scan` would find a valid message, uncompressed and all there, in that one frame.
  [[nodiscard]] bool is_whole_message(const FrameHeader& header,
                                      std::size_t available) const noexcept {
    const bool is_data = header.opcode == Opcode::text || header.opcode == Opcode::binary;
    return is_data && header.is_final && !header.is_invalid && !header.is_compressed &&
           header.size != 0 && header.is_masked == limits_.expects_masks && !partial_ &&
           header.length <= std::min<std::size_t>(limits_.max_message, available - header.size);
  }

  /// The same, for the frames that a busy server gets most: masked, with a length of one byte.
  [[nodiscard]] bool is_short_message(std::string_view bytes) const noexcept {
    if (bytes.size() < short_header_size || !limits_.expects_masks || partial_) return false;
    const auto first = static_cast<std::uint8_t>(bytes[0]);
    const std::size_t length = short_length(bytes);
    return (first == first_byte_for(Opcode::text) || first == first_byte_for(Opcode::binary)) &&
           length <= largest_short_payload && length <= limits_.max_message &&
           length <= bytes.size() - short_header_size;
  }

  [[nodiscard]] bool is_gathering() const noexcept { return partial_ != nullptr; }
  [[nodiscard]] static bool ends_message(const Piece& piece) noexcept {
    return piece.opcode < Opcode::close && piece.is_final && piece.ends_frame;
  }
  /// Takes a piece of data that is not whole. If it `ends_message`, it puts that in its place.
  /// False for text that is not UTF-8. Throws `std::bad_alloc`.
  bool gather(Piece& piece, Buffer& bytes);
  /// Turns a message's bytes into its content, or gives the code to close with. For any thread.
  [[nodiscard]] std::expected<void, CloseCode> finish(const Piece& message, Buffer& bytes) const;

 private:
  struct Partial : netpark::detail::pool::Allocated {
    void make_room(std::size_t count);

    Buffer bytes;
    std::size_t checked = 0;       // So many are whole characters.
    std::uint64_t frame_left = 0;  // What has yet to come of the current frame.
    Piece frame;
    Opcode opcode{};
    bool is_compressed = false;
  };

  std::unique_ptr<Partial> partial_;
  std::uint32_t scanned_length_ = 0;  // Of the frame whose header the last scan has found.
  Limits limits_;
};

}  // namespace netpark::ws
