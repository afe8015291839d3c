#include <netpark/websocket/operations.hpp>

#include <cstring>
#include <exception>
#include <utility>

#include "http/patience.hpp"
#include "websocket/session.hpp"
#include "websocket/utf8.hpp"

namespace netpark::ws {
namespace {

Stream& stream_for(const netpark::detail::EndpointOperation& operation) noexcept {
  return static_cast<Stream&>(operation.endpoint());
}

}  // namespace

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

// Only a message that is in one frame; `start` does the rest. A small one is unmasked as it is
// copied.
bool ReadOperation::try_now() noexcept {
  return has_endpoint() && stream_for(*this).try_inbox([this](netpark::detail::Inbox& inbox) {
    const std::string_view bytes = inbox.view();
    const FrameHeader header = parse_header(bytes);
    if (!session().accepts_whole(header, bytes.size())) return false;
    const auto length = static_cast<std::size_t>(header.length);
    piece_ = {.mask = header.mask, .opcode = header.opcode, .is_whole = true};
    std::byte* place = inbox.try_small_copy(length, header.size + length, buffer);
    if (place == nullptr) {
      return inbox.try_cut(Framing::Scan::frame(header.size, length), netpark::detail::Cut::payload,
                           buffer);
    }
    const bool is_ascii = copy_with_mask(place, bytes.data() + header.size, length, header.mask);
    inbox.consume(header.size + length);
    piece_ = {.opcode = header.opcode,
              .is_whole = true,
              .is_ready = is_ascii || header.opcode == Opcode::binary};
    return true;
  });
}

// Like the write's, it is out of line so that its temporaries take no room in every session's
// frame.
Result<Message> ReadOperation::await_resume() {
  if (!piece_.is_ready) {
    disarm();
    if (refusal() != Errc() || !succeeded() || !session().finish(piece_, buffer))
      return end_reading();
  }
  return Result<Message>(std::in_place, Message::Key(), static_cast<Type>(piece_.opcode),
                         std::move(buffer));
}

[[gnu::noinline]] std::unexpected<Error> ReadOperation::end_reading() {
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
    : QueuedWrite(netpark::detail::endpoint_of(conn), bytes), type_(type) {
  if (type == Type::text && !is_utf8(bytes.view())) refuse(Errc::invalid_frame);
}

void WriteOperation::encode_unless_plain() noexcept {
  if (std::exchange(is_prepared_, true) || is_refused() || !has_endpoint()) return;
  if (size > largest_frame) return refuse(Errc::frame_too_large);
  try {
    std::optional<Buffer> frame =
        Session::of(stream_for(*this)).encode_unless_plain(type_, items<std::byte>());
    if (!frame) return;
    buffer = std::move(*frame);
  } catch (const std::exception&) {
    return refuse(Errc::frame_too_large);  // For the memory that is left.
  }
  target = buffer.data();
  size = buffer.size();
  is_encoded_ = true;
}

bool WriteOperation::await_ready() noexcept {
  if (!has_endpoint() || is_refused() || size > largest_short_payload ||
      !Session::of(stream_for(*this)).writes_plainly() || !may_skip_waiting()) {
    return is_ready_slowly();
  }
  return stream_for(*this).try_append(2 + size, [this](std::byte* place) {
    const Framing::Envelope header = header_for(static_cast<Opcode>(type_), size);
    std::memcpy(place, header.prefix.data(), 2);
    netpark::detail::copy_bytes(place + 2, target, size);
  }) || is_ready_slowly();
}

[[gnu::noinline]] bool WriteOperation::is_ready_slowly() noexcept {
  encode_unless_plain();
  return is_ready(framing());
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
  if (interrupted() && has_endpoint() && Session::of(stream_for(*this)).ending() == Errc::timeout)
      [[unlikely]] {
    return failure(Errc::timeout);
  }
  return QueuedWrite::await_resume();
}

}  // namespace netpark::ws
