#include "websocket/frame.hpp"

#include <algorithm>
#include <array>

#include <netpark/websocket/websocket.hpp>

#include "io/message.hpp"
#include "websocket/crypto.hpp"
#include "websocket/mask.hpp"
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

}  // namespace

const Framing& plain_frames(Type type) noexcept {
  return type == Type::text ? text_frames : binary_frames;
}

Buffer encode_frame(Opcode opcode, Bytes payload, bool is_masked, bool is_compressed) {
  Framing::Envelope header = header_for(opcode, payload.size(), is_compressed);
  if (!is_masked)
    return netpark::detail::Message(netpark::detail::pieces_of(header, payload)).copy();

  header.prefix[1] |= 0x80;
  const Mask mask = random_mask();
  Buffer frame(header.prefix_size + mask.size() + payload.size());
  auto* place = reinterpret_cast<std::uint8_t*>(frame.data());
  std::ranges::copy(mask, std::copy_n(header.prefix.data(), header.prefix_size, place));
  copy_with_mask(frame.end() - payload.size(), payload, mask);
  return frame;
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
