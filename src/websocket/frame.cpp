#include "websocket/frame.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include <netpark/websocket/websocket.hpp>

#include "io/message.hpp"
#include "websocket/crypto.hpp"
#include "websocket/utf8.hpp"

namespace netpark::ws {
namespace {

class PlainFrames final : public Framing {
 public:
  constexpr explicit PlainFrames(Opcode opcode) noexcept
      : Framing(largest_frame), opcode_(opcode) {}

  Scan scan(std::string_view /*bytes*/, std::uint64_t /*progress*/) const noexcept override {
    return Scan::refuse();
  }
  std::expected<Envelope, Errc> wrap(Bytes payload) const noexcept override {
    return header_for(opcode_, payload.size());
  }

 private:
  Opcode opcode_;
};

constexpr PlainFrames text_frames(Opcode::text);
constexpr PlainFrames binary_frames(Opcode::binary);

/// Masks whole words from `place` on, and returns their union.
template <class Word>
Word mask_words(std::byte*& place, const std::byte* end, Word key) noexcept {
  Word seen{};
  for (; end - place >= static_cast<std::ptrdiff_t>(sizeof(Word)); place += sizeof(Word)) {
    Word word;
    std::memcpy(&word, place, sizeof(word));
    word ^= key;
    seen |= word;
    std::memcpy(place, &word, sizeof(word));
  }
  return seen;
}

}  // namespace

Framing::Envelope header_for(Opcode opcode, std::size_t length, bool is_compressed) noexcept {
  Framing::Envelope header{.prefix_size = 2};
  header.prefix[0] =
      static_cast<std::uint8_t>(std::to_underlying(opcode) | (is_compressed ? 0xC0 : 0x80));
  if (length <= 125) {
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

const Framing& plain_frames(Type type) noexcept {
  return type == Type::text ? text_frames : binary_frames;
}

Buffer encode_frame(Opcode opcode, Bytes payload, bool is_masked, bool is_compressed) {
  Framing::Envelope header = header_for(opcode, payload.size(), is_compressed);
  const Mask mask = is_masked ? random_mask() : Mask();
  if (is_masked) header.prefix[1] |= 0x80;
  const std::array<Bytes, 3> pieces = {std::span(header.prefix).first(header.prefix_size),
                                       is_masked ? Bytes(mask) : Bytes(), payload};
  Buffer frame = netpark::detail::Message(pieces).copy();
  if (is_masked) apply_mask(std::span(frame).last(payload.size()), mask);
  return frame;
}

bool apply_mask(MutableBytes bytes, Mask mask) noexcept {
  // Every target has registers of this size, so no choice at run time is needed.
  using Vector [[gnu::vector_size(16)]] = std::uint32_t;
  const auto key = std::bit_cast<std::uint32_t>(mask);
  std::byte* place = bytes.data();
  const std::byte* const end = place + bytes.size();
  const Vector wide = mask_words(place, end, Vector{key, key, key, key});
  std::uint32_t seen = wide[0] | wide[1] | wide[2] | wide[3] | mask_words(place, end, key);
  for (const std::uint8_t* next = mask.data(); place != end; ++place) {
    *place ^= std::byte{*next++};
    seen |= std::to_integer<std::uint32_t>(*place);
  }
  return (seen & 0x8080'8080U) == 0;
}

Mask turned(Mask mask, std::uint64_t count) noexcept {
  std::ranges::rotate(mask, mask.begin() + static_cast<std::ptrdiff_t>(count % mask.size()));
  return mask;
}

bool may_be_sent(std::uint16_t close_code) noexcept {
  return (close_code >= 1000 && close_code <= 1003) || (close_code >= 1007 && close_code <= 1014) ||
         (close_code >= 3000 && close_code <= 4999);
}

Buffer close_payload(std::uint16_t code, std::string_view reason) {
  if (code == no_status) return {};
  const std::array number = {static_cast<std::uint8_t>(code >> 8), static_cast<std::uint8_t>(code)};
  reason = reason.substr(0, largest_control_payload - number.size());
  const std::array<Bytes, 2> pieces = {number,
                                       reason.substr(0, whole_characters(reason).value_or(0))};
  return netpark::detail::Message(pieces).copy();
}

}  // namespace netpark::ws
