#include <netpark/websocket/operations.hpp>

#include <utility>

#include "http/patience.hpp"
#include "websocket/session.hpp"
#include "websocket/utf8.hpp"

namespace netpark::ws {
namespace {

using netpark::detail::stream_of;

Stream& stream_for(const netpark::detail::EndpointOperation& operation) noexcept {
  return static_cast<Stream&>(operation.endpoint());
}

}  // namespace

ReadOperation::ReadOperation(const Conn& conn) noexcept
    : FrameRead(stream_of(conn), netpark::detail::Cut::payload) {}

Session& ReadOperation::session() const noexcept { return Session::of(stream_for(*this)); }

Framing::Scan ReadOperation::scan(netpark::detail::Inbox& inbox) noexcept {
  return session().scan(inbox.view(), piece_);
}

bool ReadOperation::is_last() const noexcept {
  return Decoder::ends_message(piece_) || piece_.opcode == Opcode::close;
}

void ReadOperation::take() noexcept {
  session().take(stream_for(*this), piece_, buffer);
  piece_.is_refused = session().ending() != Errc();
}

// The task's lock is held, so it cannot go on before the timer is set.
bool ReadOperation::start() noexcept {
  if (FrameRead::start()) return true;
  if (const Deadline check = session().next_check(); !check.is_never()) arm(task(), check.time());
  return false;
}

void ReadOperation::on_expiry() noexcept {
  session().check_peer(stream_for(*this));
  arm_again(session().next_check().time());
}

Result<Message> ReadOperation::await_resume() {
  disarm();
  if (refusal() != Errc() || !succeeded() || !session().finish(piece_, buffer)) [[unlikely]] {
    return end_reading();
  }
  return Message(static_cast<Type>(piece_.opcode), std::move(buffer));
}

std::unexpected<Error> ReadOperation::end_reading() {
  if (!has_endpoint()) return failure();
  if (refusal() == Errc::invalid_frame) {
    session().end(refusal(), protocol_error);
  } else if (refusal() == Errc::frame_too_large) {
    session().end(refusal(), message_too_big);
  } else if (refusal() != Errc()) {
    session().end(Errc::unexpected_eof, abnormal_closure);
  } else if (status == Status::failed) {
    session().end(Errc::unexpected_eof, abnormal_closure);
    return failure();
  }
  if (session().ending() == Errc()) return failure();  // It was cancelled, or closed by this side.
  session().answer_ending(stream_for(*this));
  return failure(session().ending());
}

WriteOperation::WriteOperation(const Conn& conn, Type type, Bytes bytes)
    : QueuedWrite(stream_of(conn), bytes), type_(type) {
  if (type == Type::text && !is_utf8(bytes.view())) {
    refuse(Errc::invalid_frame);
  } else {
    encode_unless_plain();
  }
}

WriteOperation::WriteOperation(const Conn& conn, Message&& message)
    : QueuedWrite(stream_of(conn), std::move(message.bytes_)), type_(message.type()) {
  encode_unless_plain();
}

void WriteOperation::encode_unless_plain() {
  if (!has_endpoint()) return;
  if (size > largest_frame) return refuse(Errc::frame_too_large);
  std::optional<Buffer> frame =
      Session::of(stream_for(*this)).encode_unless_plain(type_, items<std::byte>());
  if (!frame) return;
  buffer = std::move(*frame);
  target = buffer.data();
  size = buffer.size();
  is_encoded_ = true;
}

const Framing* WriteOperation::framing() const noexcept {
  return is_encoded_ ? nullptr : &plain_frames(type_);
}

bool WriteOperation::start() noexcept {
  if (QueuedWrite::start()) return true;
  bytes_ahead_ = static_cast<std::uint32_t>(stream_for(*this).bytes_ahead_of(*this));
  const Deadline limit = http::deadline_after(Session::of(stream_for(*this)).write_timeout());
  if (!limit.is_never()) arm(task(), limit.time());
  return false;
}

void WriteOperation::on_expiry() noexcept {
  Session& session = Session::of(stream_for(*this));
  const auto ahead = static_cast<std::uint32_t>(stream_for(*this).bytes_ahead_of(*this));
  if (std::exchange(bytes_ahead_, ahead) != ahead || ahead == 0) {
    return arm_again(Deadline(session.write_timeout()).time());
  }
  session.end(Errc::timeout, abnormal_closure);
  stream_for(*this).close_for_handle(Stream::Closing::by_reset);
}

Result<void> WriteOperation::await_resume() {
  disarm();
  if (interrupted() && has_endpoint() && Session::of(stream_for(*this)).ending() == Errc::timeout) {
    return failure(Errc::timeout);
  }
  return QueuedWrite::await_resume();
}

}  // namespace netpark::ws
