#include "websocket/decoder.hpp"

#include <algorithm>
#include <utility>

#include "base/buffer_tail.hpp"
#include "websocket/deflate.hpp"
#include "websocket/mask.hpp"
#include "websocket/utf8.hpp"

namespace netpark::ws {

using netpark::detail::BufferTail;
using Scan = Framing::Scan;

/// Memory follows what has come, not what was announced. It takes longer strides where the end is
/// known, since the last of them then wastes nothing.
void Decoder::Partial::make_room(std::size_t count) {
  if (BufferTail::room(bytes) >= count) return;
  constexpr std::size_t least_room = 240;
  const std::size_t needed = bytes.size() + count;
  BufferTail::move_to_block_of(bytes, frame.is_final
                                          ? std::min<std::uint64_t>(8 * needed, needed + frame_left)
                                          : std::clamp(2 * needed, least_room, largest_frame));
}

Scan Decoder::scan(std::string_view bytes, Piece& piece) noexcept {
  if (partial_ && partial_->frame_left != 0) [[unlikely]] {
    if (bytes.empty()) return Scan::more();
    piece = partial_->frame;
    piece.ends_frame = bytes.size() >= partial_->frame_left;
    return Scan::frame(0, std::min<std::size_t>(bytes.size(), partial_->frame_left));
  }

  const FrameHeader header = parse_header(bytes);
  if (header.is_invalid) return Scan::refuse();
  if (header.size == 0) return Scan::more();
  const bool continues = header.opcode == Opcode::continuation;
  const bool is_out_of_turn = !header.is_control() && continues != (partial_ != nullptr);
  if (is_out_of_turn || header.is_masked != limits_.expects_masks ||
      (header.is_compressed && (continues || !limits_.allows_compression))) {
    return Scan::refuse();
  }
  const std::size_t gathered = partial_ ? partial_->bytes.size() : 0;
  if (!header.is_control() && header.length > limits_.max_message - gathered) {
    return Scan::refuse(Errc::frame_too_large);
  }

  scanned_length_ = static_cast<std::uint32_t>(header.length);
  const std::size_t present = bytes.size() - header.size;
  const bool ends_frame = header.is_control() || present >= header.length;
  piece = {.mask = header.mask,
           .opcode = header.opcode,
           .is_compressed = header.is_compressed,
           .is_final = header.is_final,
           .is_whole = ends_frame && header.is_final && !continues,
           .ends_frame = ends_frame};
  return Scan::frame(header.size, ends_frame ? scanned_length_ : present);
}

bool Decoder::gather(Piece& piece, Buffer& bytes) {
  if (!partial_) {
    partial_ = std::make_unique<Partial>();
    partial_->opcode = piece.opcode;
    partial_->is_compressed = piece.is_compressed;
  }
  Partial& message = *partial_;
  if (message.frame_left == 0) message.frame_left = scanned_length_;
  message.frame_left -= bytes.size();
  message.frame = piece;
  message.frame.mask = turned(piece.mask, bytes.size());

  const bool was_checked = message.checked == message.bytes.size();
  message.make_room(bytes.size());
  const bool is_ascii = copy_with_mask(message.bytes.end(), bytes, piece.mask);
  BufferTail::extend(message.bytes, bytes.size());
  const bool is_plain_text = message.opcode == Opcode::text && !message.is_compressed;
  if (!is_plain_text || (is_ascii && was_checked)) {
    message.checked = message.bytes.size();
  } else if (const auto valid = whole_characters(message.bytes.view().substr(message.checked))) {
    message.checked += *valid;
  } else {
    return false;
  }
  if (!ends_message(piece)) return true;

  const bool is_valid = message.checked == message.bytes.size();
  piece.opcode = message.opcode;
  piece.is_compressed = message.is_compressed;
  bytes = std::move(message.bytes);
  partial_.reset();
  return is_valid;
}

std::expected<void, CloseCode> Decoder::finish(const Piece& message, Buffer& bytes) const {
  // One that was gathered has been unmasked, and checked.
  bool is_checked = !message.is_whole || (limits_.expects_masks && apply_mask(bytes, message.mask));
  if (message.is_compressed) [[unlikely]] {
    std::expected<Buffer, Errc> inflated = decompress(bytes, limits_.max_message);
    if (!inflated) {
      return std::unexpected(inflated.error() == Errc::frame_too_large ? message_too_big
                                                                       : invalid_payload);
    }
    bytes = std::move(*inflated);
    is_checked = false;
  }
  if (message.opcode == Opcode::text && !is_checked && !is_utf8(bytes.view())) {
    return std::unexpected(invalid_payload);
  }
  return {};
}

}  // namespace netpark::ws
