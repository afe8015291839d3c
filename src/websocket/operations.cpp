#include <netpark/websocket/operations.hpp>

#include <cstring>
#include <exception>
#include <utility>

#include "http/patience.hpp"
#include "websocket/mask.hpp"
#include "websocket/session.hpp"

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

// Only a message that is in one frame; `start` does the rest.
bool ReadOperation::try_now() noexcept {
  return has_endpoint() && stream_for(*this).try_inbox([this](netpark::detail::Inbox& inbox) {
    return take_short_message(inbox) || take_whole_message(inbox);
  });
}

/// It is unmasked as it is copied.
[[gnu::always_inline]] inline bool ReadOperation::take_short_message(
    netpark::detail::Inbox& inbox) noexcept {
  const std::string_view bytes = inbox.view();
  if (!session().accepts_short(bytes)) return false;
  const std::size_t length = short_length(bytes);
  const auto opcode = static_cast<Opcode>(bytes[0] & 0x0F);
  Mask mask;
  std::memcpy(mask.data(), bytes.data() + short_header_size - mask.size(), mask.size());
  std::byte* place = inbox.try_small_copy(length, short_header_size + length, buffer);
  if (place == nullptr) return false;
  inbox.consume(short_header_size + length);
  const bool is_ascii =
      copy_with_mask_inline(place, bytes.data() + short_header_size, length, mask);
  piece_ = {.opcode = opcode, .is_whole = true, .is_ready = is_ascii || opcode == Opcode::binary};
  return true;
}

[[gnu::noinline]] bool ReadOperation::take_whole_message(netpark::detail::Inbox& inbox) noexcept {
  const FrameHeader header = parse_header(inbox.view());
  if (!session().accepts_whole(header, inbox.view().size())) return false;
  piece_ = {.mask = header.mask, .opcode = header.opcode, .is_whole = true};
  const auto frame = Framing::Scan::frame(header.size, static_cast<std::size_t>(header.length));
  return inbox.try_cut(frame, netpark::detail::Cut::payload, buffer);
}

bool ReadOperation::finish_message() noexcept {
  disarm();
  return refusal() == Errc() && succeeded() && session().finish(piece_, buffer);
}

Result<Message> ReadOperation::end_reading() {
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
  const auto fill = [opcode = static_cast<Opcode>(type_), payload = items<std::byte>()](
                        std::byte* place) __attribute__((always_inline)) {
    place[0] = std::byte{first_byte_for(opcode)};
    place[1] = static_cast<std::byte>(payload.size());
    netpark::detail::copy_bytes(place + 2, payload.data(), payload.size());
  };
  return stream_for(*this).try_append(2 + size, fill) || is_ready_slowly();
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

Result<void> WriteOperation::failure_or_timeout() const {
  const bool has_stalled =
      interrupted() && has_endpoint() && Session::of(stream_for(*this)).ending() == Errc::timeout;
  return has_stalled ? failure(Errc::timeout) : failure_or_refusal();
}

}  // namespace netpark::ws
