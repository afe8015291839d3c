#include <netpark/websocket/broadcast.hpp>

#include <mutex>
#include <optional>
#include <stdexcept>

#include "websocket/deflate.hpp"
#include "websocket/session.hpp"

namespace netpark::ws {

struct Broadcast::Audiences {
  explicit Audiences(const netpark::BroadcastOptions& options)
      : plain(options), inflating(options) {}

  const netpark::Broadcast plain;
  const netpark::Broadcast inflating;  // Those that take the largest window.
  std::mutex order;                    // It gives both the same order of messages.
};

Broadcast::Broadcast(const BroadcastOptions& options)
    : audiences_(std::make_shared<Audiences>(netpark::BroadcastOptions{
          .slow = options.slow,
          .backlog = options.backlog,
          .farewell =
              encode_frame(Opcode::close, close_payload(try_again_later, "too slow"), false)})) {}

Broadcast::Member Broadcast::join(const WebSocket& socket) const {
  const Session* session = Session::of(socket.conn());
  if (session == nullptr) return {};
  if (session->is_client()) {
    throw std::invalid_argument("only a server's WebSocket can join a netpark::ws::Broadcast");
  }
  const bool inflates = session->window_bits() == largest_window_bits;
  return (inflates ? audiences_->inflating : audiences_->plain).join(socket.conn());
}

std::size_t Broadcast::size() const noexcept {
  return audiences_->plain.size() + audiences_->inflating.size();
}

std::size_t Broadcast::publish(Type type, Bytes payload, const Member* except) const {
  const auto send = [type, except](const netpark::Broadcast& to, Bytes bytes, bool is_compressed) {
    const Framing::Envelope header =
        header_for(static_cast<Opcode>(type), bytes.size(), is_compressed);
    return to.publish(netpark::detail::pieces_of(header, bytes), except);
  };
  auto& [plain, inflating, order] = *audiences_;
  const bool is_wanted_smaller = inflating.size() != 0;
  const auto smaller = is_wanted_smaller ? compress(payload, largest_window_bits) : std::nullopt;

  const std::scoped_lock lock(order);
  return send(plain, payload, false) +
         (smaller ? send(inflating, *smaller, true) : send(inflating, payload, false));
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
