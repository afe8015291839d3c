#include <netpark/websocket/websocket.hpp>

#include <stdexcept>
#include <string>

#include <netpark/runtime/cancellation.hpp>

#include "websocket/session.hpp"

namespace netpark::ws {
namespace {

using netpark::detail::stream_of;

Task<Result<void>> shake_hands_goodbye(const WebSocket& socket) {
  Result<Message> message = co_await socket.read();
  while (message) message = co_await socket.read();
  // Closing with input unread would reset the connection, and the close frame with it.
  while (co_await socket.conn().read()) {
  }
  if (message.error() == Errc::eof) co_return {};
  co_return std::unexpected(std::move(message.error()));
}

Task<Result<void>> close_within(WebSocket socket, std::uint16_t code, std::string reason,
                                Deadline limit) {
  const Conn& conn = socket.conn();
  if (Session* session = Session::of(conn)) session->send_close(*stream_of(conn), code, reason);
  conn.set_deadline({});
  Result<void> closed = co_await with_deadline(limit, shake_hands_goodbye(socket));
  conn.close();
  co_return closed;
}

}  // namespace

Result<void> WebSocket::try_write(Type type, Bytes bytes, std::size_t limit) const {
  if (type == Type::text && !is_utf8(bytes.view())) {
    return std::unexpected(Error(Errc::invalid_frame, "write", conn_.remote_address()));
  }
  const Session* session = Session::of(conn_);
  if (session != nullptr && bytes.size() <= largest_frame) {
    if (const auto frame = session->encode_unless_plain(type, bytes)) {
      return conn_.try_write(*frame, limit);
    }
  }
  return conn_.try_write_frame(plain_frames(type), bytes, limit);
}

Task<Result<void>> WebSocket::close(std::uint16_t code, std::string_view reason,
                                    Deadline limit) const {
  if (code != no_status && !may_be_sent(code)) {
    throw std::invalid_argument("a WebSocket cannot be closed with the code " +
                                std::to_string(code));
  }
  return close_within(*this, code, std::string(reason), limit);
}

std::optional<CloseStatus> WebSocket::close_status() const {
  Session* session = Session::of(conn_);
  return session != nullptr ? session->close_status() : std::nullopt;
}

bool WebSocket::has_buffered_input() const noexcept {
  const Session* session = Session::of(conn_);
  return session != nullptr && (session->is_gathering() || stream_of(conn_)->has_buffered_input());
}

std::uint32_t WebSocket::control_frames_received() const noexcept {
  const Session* session = Session::of(conn_);
  return session != nullptr ? session->control_frames() : 0;
}

std::string WebSocket::protocol() const {
  Session* session = Session::of(conn_);
  return session != nullptr ? session->protocol() : "";
}

bool WebSocket::is_compressed() const noexcept {
  const Session* session = Session::of(conn_);
  return session != nullptr && session->is_compressed();
}

}  // namespace netpark::ws
