#include "websocket/session.hpp"

#include <algorithm>
#include <exception>
#include <new>
#include <utility>

#include "http/patience.hpp"
#include "websocket/deflate.hpp"
#include "websocket/mask.hpp"

namespace netpark::ws {
namespace {

using netpark::detail::Locked;

/// It holds 49 days.
template <class Duration>
Duration narrowed(Clock::duration time) noexcept {
  return std::chrono::ceil<Duration>(std::clamp<Clock::duration>(time, {}, Duration::max()));
}

}  // namespace

/// A peer that pings and does not read must not grow the outbox without end. So once that is full,
/// only its latest ping is answered, which RFC 6455 allows: this waits in the write lane, and then
/// sends that pong.
class Session::LatePong final : public netpark::detail::EndpointOperation,
                                public netpark::detail::pool::Allocated {
 public:
  explicit LatePong(Stream& stream) noexcept
      : EndpointOperation(&stream, netpark::detail::WaitKind::write, Kind::send) {}

  void finish() noexcept override {
    auto& stream = static_cast<Stream&>(endpoint());
    of(stream).send_late_pong(stream);
    delete this;
  }
};

WebSocket Session::open(const Conn& conn, Role role, const detail::Agreement& agreement) {
  Stream* stream = netpark::detail::stream_of(conn);
  const bool is_open =
      stream != nullptr && stream->adopt(std::make_unique<Session>(role, agreement));
  return WebSocket(is_open ? conn : Conn());
}

Session::Session(Role role, const detail::Agreement& agreement)
    : decoder_({.max_message = static_cast<std::uint32_t>(
                    std::min(agreement.options.max_message, largest_frame)),
                .expects_masks = role == Role::server,
                .allows_compression = agreement.window_bits != 0}),
      next_check_(http::deadline_after(agreement.options.ping_interval).time()),
      ping_interval_(narrowed<Milliseconds>(agreement.options.ping_interval)),
      write_timeout_(narrowed<Milliseconds>(agreement.options.write_timeout)),
      role_(role),
      window_bits_(agreement.window_bits) {
  if (!agreement.protocol.empty()) notes_locked().protocol = agreement.protocol;
}

Session::Notes& Session::notes_locked() {
  if (!notes_) notes_ = std::make_unique<Notes>();
  return *notes_;
}

std::string Session::protocol() {
  const Locked lock(lock_);
  return notes_ ? notes_->protocol : "";
}

std::optional<Buffer> Session::encode(Type type, Bytes payload) const {
  const auto opcode = static_cast<Opcode>(type);
  if (const std::optional<Buffer> smaller = compress(payload, window_bits_)) {
    return encode_frame(opcode, *smaller, is_client(), true);
  }
  return is_client() ? std::optional(encode_frame(opcode, payload, true)) : std::nullopt;
}

void Session::send_control(Stream& stream, Opcode opcode, Bytes payload) const {
  const Buffer frame = encode_frame(opcode, payload, is_client());
  const Bytes bytes = frame;
  // If the connection has failed, a read says so.
  (void)stream.enqueue_urgently(netpark::detail::Message({&bytes, 1}), opcode == Opcode::close);
}

void Session::send_close(Stream& stream, std::uint16_t code,
                         std::string_view reason) const noexcept {
  try {
    send_control(stream, Opcode::close, close_payload(code, reason));
  } catch (const std::exception&) {
    stream.close_write();
  }
}

void Session::take(Stream& stream, Piece& piece, Buffer& bytes) noexcept {
  has_heard_.store(true, std::memory_order_relaxed);
  try {
    if (piece.opcode < Opcode::close) {
      if (!piece.is_whole && !decoder_.gather(piece, bytes)) {
        end(Errc::invalid_frame, invalid_payload);
      }
      return;
    }
    control_frames_.fetch_add(1, std::memory_order_relaxed);
    apply_mask(bytes, piece.mask);
    if (piece.opcode == Opcode::close) take_close(bytes.view());
    if (piece.opcode == Opcode::ping) answer_ping(stream, std::move(bytes));
  } catch (const std::exception&) {
    end(Errc::frame_too_large, internal_error);  // Too large for the memory that is left.
  }
}

void Session::answer_ping(Stream& stream, Buffer payload) {
  const bool has_room = stream.queued_bytes() < outbox_limit;
  std::unique_ptr<LatePong> later;
  {
    const Locked lock(lock_);
    const bool is_waiting = notes_ && notes_->late_pong;
    if (!has_room && !is_waiting) later = std::make_unique<LatePong>(stream);
    if (!has_room || is_waiting) notes_locked().late_pong = payload;
    if (is_waiting) return;
  }
  if (!later) return send_control(stream, Opcode::pong, payload);
  LatePong& started = *later.release();
  if (stream.submit(started)) started.finish();
}

void Session::send_late_pong(Stream& stream) noexcept {
  std::optional<Buffer> payload;
  {
    const Locked lock(lock_);
    payload.swap(notes_->late_pong);
  }
  try {
    if (payload) send_control(stream, Opcode::pong, *payload);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next ping may fare better.
  }
}

void Session::take_close(std::string_view payload) noexcept {
  if (payload.empty()) return end(Errc::eof, no_status);
  if (payload.size() == 1) return end(Errc::invalid_frame, protocol_error);
  const auto code = static_cast<std::uint16_t>(static_cast<std::uint8_t>(payload[0]) << 8 |
                                               static_cast<std::uint8_t>(payload[1]));
  const std::string_view reason = payload.substr(2);
  if (!may_be_sent(code)) return end(Errc::invalid_frame, protocol_error);
  is_utf8(reason) ? end(Errc::eof, code, reason) : end(Errc::invalid_frame, invalid_payload);
}

bool Session::finish(const Piece& message, Buffer& bytes) noexcept {
  if (message.is_refused) return false;
  try {
    const std::expected<void, CloseCode> finished = decoder_.finish(message, bytes);
    if (finished) return true;
    end(finished.error() == message_too_big ? Errc::frame_too_large : Errc::invalid_frame,
        finished.error());
  } catch (const std::bad_alloc&) {
    end(Errc::frame_too_large, internal_error);
  }
  return false;
}

void Session::end(Errc cause, std::uint16_t code, std::string_view reason) noexcept {
  const Locked lock(lock_);
  if (ending() != Errc()) return;
  ending_.store(cause, std::memory_order_relaxed);
  close_code_ = code;
  try {
    if (!reason.empty()) notes_locked().close_reason = reason;
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the code says most of it.
  }
}

std::optional<CloseStatus> Session::close_status() {
  const Locked lock(lock_);
  if (ending() == Errc()) return std::nullopt;
  return CloseStatus{close_code_, notes_ ? notes_->close_reason : ""};
}

void Session::answer_ending(Stream& stream) noexcept {
  lock_.lock();
  const std::uint16_t code = close_code_;
  lock_.unlock();
  if (code != abnormal_closure) send_close(stream, code, {});
  // After a handshake, the server is the one to end the connection.
  if (!is_client() || ending() != Errc::eof) stream.close_write();
}

void Session::check_peer(Stream& stream) noexcept {
  const Clock::time_point now = Clock::now();
  const bool is_behind = stream.queued_bytes() != 0;
  const std::uint32_t progress = stream.progress();
  bool is_dead = false;
  {
    const Locked lock(lock_);
    const Clock::time_point due = next_check().time();
    if (now < due) return;
    next_check_.store(now + ping_interval_, std::memory_order_relaxed);
    const bool is_downloading =
        std::exchange(progress_at_check_, progress) != progress && is_behind;
    if (has_heard_.exchange(false, std::memory_order_relaxed)) {
      has_pinged_ = false;
      return;
    }
    // A ping may be waiting behind a large message, or its pong for a read that has only now begun.
    const bool is_excused = is_downloading || now - due > ping_interval_ / 2;
    is_dead = std::exchange(has_pinged_, true) && !is_excused;
  }
  try {
    if (!is_dead) return send_control(stream, Opcode::ping, {});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): unasked, it has to go.
  }
  end(Errc::timeout, abnormal_closure);
  stream.close_for_handle(Stream::Closing::by_reset);
}

}  // namespace netpark::ws
