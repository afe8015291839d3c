#include <netpark/http/body_writer.hpp>

#include <algorithm>
#include <array>
#include <charconv>

#include "http/patience.hpp"
#include "http/syntax.hpp"
#include "io/message.hpp"

namespace netpark::http {
namespace {

/// The lines around a chunk of `size` bytes.
Framing::Envelope chunk_envelope(std::uint64_t size) noexcept {
  Framing::Envelope envelope{.suffix = crlf};
  char* start = reinterpret_cast<char*>(envelope.prefix.data());
  char* end = std::to_chars(start, start + envelope.prefix.size() - crlf.size(), size, 16).ptr;
  envelope.prefix_size = static_cast<std::uint8_t>(std::ranges::copy(crlf, end).out - start);
  return envelope;
}

}  // namespace

void BodyWriter::cancel_caller_on_failure() noexcept {
  to_cancel_ = netpark::detail::this_thread.task;
}

Result<void> BodyWriter::note_sent(Result<void> outcome) {
  if (outcome) return outcome;
  failure_ = outcome.error();
  if (to_cancel_ != nullptr) netpark::detail::cancel_task(*to_cancel_, Errc::cancelled);
  return outcome;
}

inline Result<void> BodyWriter::account_for(std::uint64_t count) {
  if (failure_) return std::unexpected(*failure_);
  if (Result<void> allowed = check_cancellation(); !allowed) return note_sent(std::move(allowed));
  if (left_ && count > *left_) {
    failure_ = Error(Errc::frame_too_large, "write body", conn_.remote_address());
    return std::unexpected(*failure_);
  }
  if (left_) *left_ -= count;
  return {};
}

Task<Result<void>> BodyWriter::write(Bytes bytes) {
  Result<void> allowed = account_for(bytes.size());
  if (!allowed || bytes.size() == 0) co_return allowed;  // An empty chunk would end the body.
  const Framing::Envelope envelope =
      is_chunked_ ? chunk_envelope(bytes.size()) : Framing::Envelope();
  if (netpark::detail::stream_of(conn_)->try_append(envelope, bytes)) co_return {};
  const std::array<Bytes, 3> pieces = netpark::detail::pieces_of(envelope, bytes);
  if (try_send(conn_, pieces)) co_return {};
  co_return note_sent(co_await send(conn_, pieces, timeout_));
}

Task<Result<void>> BodyWriter::write(File file, std::uint64_t offset, std::uint64_t count) {
  Result<void> sent = account_for(count);
  if (!sent || count == 0) co_return sent;
  const Framing::Envelope envelope = chunk_envelope(count);
  if (is_chunked_)
    sent = conn_.try_write(Bytes(std::span(envelope.prefix).first(envelope.prefix_size)), SIZE_MAX);
  if (sent) {
    sent = co_await patiently(conn_, poll::outbound, timeout_, [&](std::uint64_t done) {
      return send_file(conn_, file, offset + done, count - done);
    });
  }
  if (sent && is_chunked_) sent = conn_.try_write(envelope.suffix, SIZE_MAX);
  co_return note_sent(std::move(sent));
}

Result<void> BodyWriter::finish() {
  if (failure_) return std::unexpected(*failure_);
  if (left_.value_or(0) != 0) {
    return std::unexpected(Error(Errc::unexpected_eof, "write body", conn_.remote_address()));
  }
  return is_chunked_ ? conn_.try_write("0\r\n\r\n", SIZE_MAX) : Result<void>();
}

}  // namespace netpark::http
