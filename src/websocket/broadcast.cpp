#include <netpark/websocket/broadcast.hpp>

#include <stdexcept>

#include "websocket/session.hpp"
#include "websocket/utf8.hpp"

namespace netpark::ws {

Broadcast::Broadcast(const BroadcastOptions& options)
    : members_({.slow = options.slow,
                .backlog = options.backlog,
                .farewell = encode_frame(Opcode::close, close_payload(try_again_later, "too slow"),
                                         false)}) {}

Broadcast::Member Broadcast::join(const WebSocket& socket) const {
  Stream* stream = netpark::detail::stream_of(socket.conn());
  if (stream != nullptr && Session::of(*stream).is_client()) {
    throw std::invalid_argument("only a server's WebSocket can join a netpark::ws::Broadcast");
  }
  return members_.join(socket.conn());
}

std::size_t Broadcast::publish(Type type, Bytes payload, const Member* except) const {
  const Framing::Envelope header = header_for(static_cast<Opcode>(type), payload.size());
  return members_.publish(netpark::detail::pieces_of(header, payload), except);
}

std::size_t Broadcast::publish(const Message& message, const Member* except) const {
  return publish(message.type(), message.bytes(), except);
}

std::size_t Broadcast::publish_binary(Bytes bytes, const Member* except) const {
  return publish(Type::binary, bytes, except);
}

Result<std::size_t> Broadcast::publish_text(Bytes text, const Member* except) const {
  if (!is_utf8(text.view())) return std::unexpected(Error(Errc::invalid_frame, "publish"));
  return publish(Type::text, text, except);
}

}  // namespace netpark::ws
