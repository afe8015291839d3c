// A read takes from the connection as many lines and runs of data as a copy of the decoder has
// found there. So the cost of a read is shared by all the chunks that came together, and bytes that
// are at fault are never taken: every later read fails on them too.

#include "http/body_reader.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/buffer_tail.hpp"
#include "http/patience.hpp"
#include "io/message.hpp"

namespace netpark::http {
namespace {

/// The bytes that have come of a body, without an unfinished line at their end.
class BodyBytes final : public Framing {
 public:
  enum class Extent : std::uint8_t { piece, whole };

  BodyBytes(const BodyDecoder& decoder, Extent extent) noexcept
      : Framing(largest_frame), decoder_(decoder), extent_(extent) {}

  /// `progress` is how much of a first line is known to have no end.
  Scan scan(std::string_view bytes, std::uint64_t progress) const noexcept override {
    if (progress != 0 && bytes.size() < BodyDecoder::overhead_allowance &&
        bytes.find('\n', static_cast<std::size_t>(progress)) == std::string_view::npos) {
      return Scan::more(bytes.size());
    }
    BodyDecoder ahead = decoder_;
    std::string_view rest = bytes.substr(0, limit());
    std::size_t size = 0;
    BodyDecoder::Step step;
    for (bool has_data = false; (step = ahead.step(rest)).size != 0; has_data |= step.is_data) {
      if (has_data && step.size > largest_moved && extent_ == Extent::piece) break;
      rest.remove_prefix(step.size);
      size += step.size;
    }
    if (extent_ == Extent::whole && !ahead.is_done()) return Scan::more();
    if (size != 0) return Scan::frame(0, size);
    if (step.fault != Errc()) return Scan::refuse(step.fault);
    // After half of a chunk's line break, the very next byte decides.
    return Scan::more(bytes.size() > 1 ? bytes.size() : 0);
  }
  std::expected<Envelope, Errc> wrap(Bytes /*payload*/) const noexcept override { return {}; }

 private:
  /// Past this, a read of its own costs less than moving a chunk up to the one before.
  static constexpr std::size_t largest_moved = 4096;

  const BodyDecoder& decoder_;
  Extent extent_;
};

std::unexpected<Error> failure(Errc cause, const Conn& conn) {
  return std::unexpected(Error(cause, "read body", conn.remote_address()));
}

std::unexpected<Error> as_body_failure(Error error, const Conn& conn) {
  if (error == Errc::eof) return failure(Errc::unexpected_eof, conn);
  for (const Errc refusal : {Errc::invalid_frame, Errc::frame_too_large}) {
    if (error == refusal) return failure(refusal, conn);
  }
  return std::unexpected(std::move(error));
}

/// Each growth copies all that has come, and room that is never written costs next to nothing.
void gather(Buffer& gathered, Bytes piece) {
  using netpark::detail::BufferTail;
  constexpr std::uint64_t growth = 4;
  if (BufferTail::room(gathered) < piece.size()) {
    const std::uint64_t wanted = growth * (gathered.size() + piece.size());
    BufferTail::move_to_block_of(
        gathered, static_cast<std::size_t>(std::min<std::uint64_t>(wanted, largest_frame)));
  }
  netpark::detail::Message({&piece, 1}).append_to(gathered);
}

Task<Result<Buffer>> ready(Buffer bytes) { co_return bytes; }

}  // namespace

Buffer BodyReader::decode(Buffer bytes) noexcept {
  const std::string_view text = bytes.view();
  std::size_t start = 0;  // The first run of data stays where it is.
  std::size_t size = 0;
  Step next;
  for (std::size_t at = 0; (next = step(text.substr(at))).size != 0; at += next.size) {
    if (!next.is_data) continue;
    if (size == 0) {
      start = at;
    } else {
      std::memmove(bytes.data() + start + size, bytes.data() + at, next.size);
    }
    size += next.size;
  }
  bytes.remove_prefix(start);
  bytes.remove_suffix(bytes.size() - size);
  return bytes;
}

std::optional<Buffer> BodyReader::take_if_arrived(const Conn& conn) {
  if (is_done()) return Buffer();
  auto read = conn.read_frame(BodyBytes(*this, BodyBytes::Extent::whole));
  return read.try_now() ? std::optional(decode(*read.await_resume())) : std::nullopt;
}

Task<Result<Buffer>> BodyReader::read(const Conn& conn) {
  return gathered_.empty() ? receive(conn) : ready(std::exchange(gathered_, {}));
}

Task<Result<Buffer>> BodyReader::receive(const Conn& conn) {
  while (!is_done()) {
    Result<Buffer> bytes = co_await patiently(conn, poll::inbound, timeout_, [&](std::uint64_t) {
      return conn.read_frame(BodyBytes(*this, BodyBytes::Extent::piece));
    });
    if (!bytes && bytes.error() == Errc::eof && end_at_close()) break;
    if (!bytes) co_return as_body_failure(std::move(bytes.error()), conn);
    if (Buffer data = decode(std::move(*bytes)); !data.empty()) co_return data;
  }
  co_return failure(Errc::eof, conn);
}

Task<Result<Buffer>> BodyReader::read_all(const Conn& conn) {
  if (is_done() && gathered_.empty()) co_return Buffer();
  if (is_past_limit() || left().value_or(0) > largest_frame) {
    co_return failure(Errc::frame_too_large, conn);
  }
  if (const std::optional<std::uint64_t> length = left()) {
    Result<Buffer> body = co_await patiently(conn, poll::inbound, timeout_, [&](std::uint64_t) {
      return conn.read_exact(static_cast<std::size_t>(*length));
    });
    if (!body) co_return as_body_failure(std::move(body.error()), conn);
    co_return decode(std::move(*body));
  }
  while (!is_done()) {
    Result<Buffer> piece = co_await receive(conn);
    if (!piece && piece.error() == Errc::eof) break;
    if (!piece || (is_done() && gathered_.empty())) co_return piece;
    if (piece->size() > largest_frame - gathered_.size()) {
      set_limit(0);
      co_return failure(Errc::frame_too_large, conn);
    }
    gather(gathered_, *piece);
  }
  co_return std::exchange(gathered_, {});
}

}  // namespace netpark::http
