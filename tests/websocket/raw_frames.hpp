#pragma once

// Frames as bytes, written without the library's encoder.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "http/split_input.hpp"
#include "websocket/session.hpp"

namespace netpark::test {

/// The parts of a frame's first byte.
namespace bits {
inline constexpr unsigned more = 0, text = 1, binary = 2, close = 8, ping = 9, pong = 10;
inline constexpr unsigned fin = 0x80, deflated = 0x40;
}  // namespace bits

inline std::string big_endian(std::uint64_t number, std::size_t width) {
  std::string bytes;
  while (width-- != 0) bytes += static_cast<char>(number >> (8 * width));
  return bytes;
}

inline std::string server_frame(unsigned first, std::string_view payload) {
  const std::size_t size = payload.size();
  std::string frame = big_endian(first, 1);
  if (size < 126) return frame.append(big_endian(size, 1)).append(payload);
  frame += size < 0x10000 ? '\x7E' + big_endian(size, 2) : '\x7F' + big_endian(size, 8);
  return frame.append(payload);
}

inline std::string client_frame(unsigned first, std::string_view payload) {
  constexpr std::string_view mask = "\x37\xFA\x21\x3D";
  std::string masked(payload);
  for (std::size_t at = 0; at < masked.size(); ++at) {
    masked[at] = static_cast<char>(masked[at] ^ mask[at % mask.size()]);
  }
  std::string frame = server_frame(first, masked);
  frame[1] = static_cast<char>(frame[1] | '\x80');
  return frame.insert(frame.size() - masked.size(), mask);
}

inline std::string closing(unsigned code, std::string_view reason = {}) {
  return big_endian(code, 2).append(reason);
}

/// A server's WebSocket, and the bare connection of its peer.
inline std::pair<ws::WebSocket, Conn> websocket_on_pipe(const ws::Options& options = {}) {
  const auto [near, far] = pipe();
  const ws::detail::Agreement agreement{
      .options = options, .window_bits = options.compression ? std::uint8_t{15} : std::uint8_t{0}};
  return {ws::Session::open(near, ws::Session::Role::server, agreement), far};
}

struct Conversation {
  bool operator==(const Conversation&) const = default;

  std::string heard;  ///< `T[text]` or `B[bytes]` for each message, and then the close code.
  std::string said;   ///< The bytes that the server sent by itself.
};

inline Task<Conversation> converse(Pieces pieces, ws::Options options) {
  const auto [socket, peer] = websocket_on_pipe(options);
  go(feed(peer, std::move(pieces)));
  Conversation conversation;
  while (const Result<ws::Message> message = co_await socket.read()) {
    conversation.heard.append(message->is_text() ? "T[" : "B[").append(message->view()).append("]");
  }
  if (const auto status = socket.close_status()) {
    conversation.heard += std::to_string(status->code) + status->reason;
  }
  while (const Result<Buffer> bytes = co_await peer.read()) conversation.said += bytes->view();
  co_return conversation;
}

inline Conversation conversation_in(const Pieces& pieces, const ws::Options& options = {}) {
  return in_virtual_time(converse(pieces, options));
}

}  // namespace netpark::test
