#include "http/body_reader.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

#include "http/patience.hpp"
#include "http/syntax.hpp"
#include "io/message.hpp"

namespace netpark::http {
namespace {

using End = BodyShape::End;

/// All of a body's chunk extensions and trailers may be this much more than its data.
constexpr std::int64_t overhead_allowance = std::int64_t{64} * 1024;
/// What a chunk's own lines may take without counting.
constexpr std::int64_t ordinary_overhead = 20;
constexpr Delimited chunk_lines("\n", overhead_allowance);

/// Whatever has come, up to a size.
class AtMost final : public Framing {
 public:
  explicit AtMost(std::uint64_t size) noexcept
      : Framing(static_cast<std::size_t>(std::min<std::uint64_t>(size, largest_frame))) {}

  Scan scan(std::string_view bytes, std::uint64_t /*progress*/) const noexcept override {
    return bytes.empty() ? Scan::more() : Scan::frame(0, std::min(bytes.size(), limit()));
  }
  std::expected<Envelope, Errc> wrap(Bytes /*payload*/) const noexcept override { return {}; }
};

std::unexpected<Error> failure(Errc cause, const Conn& conn) {
  return std::unexpected(Error(cause, "read body", conn.remote_address()));
}

std::unexpected<Error> cut_short(Error error, const Conn& conn) {
  return error == Errc::eof ? failure(Errc::unexpected_eof, conn)
                            : std::unexpected(std::move(error));
}

/// If not, a proxy that reads on to the closing quote would find the next chunk elsewhere.
bool closes_its_quotes(std::string_view text) noexcept {
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') is_quoted = !is_quoted;
    if (text[at] == '\\' && is_quoted) ++at;
  }
  return !is_quoted;
}

Task<Result<Buffer>> ready(Buffer bytes) { co_return bytes; }

}  // namespace

std::optional<std::uint64_t> parse_chunk_size(std::string_view line) noexcept {
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), size, 16);
  const std::string_view extensions = line.substr(static_cast<std::size_t>(end - line.data()));
  const bool is_valid = error == std::errc() && !has_control(extensions) &&
                        closes_its_quotes(extensions) &&
                        (extensions.empty() || trimmed(extensions).starts_with(';'));
  return is_valid ? std::optional(size) : std::nullopt;
}

BodyReader::BodyReader(const BodyShape& shape, std::uint64_t limit,
                       Clock::duration timeout) noexcept
    : state_(shape.end == End::after_last_chunk ? State::chunk_size : State::data),
      end_(shape.end),
      left_(shape.end == End::at_close ? std::numeric_limits<std::uint64_t>::max() : shape.length),
      announced_(shape.length),
      limit_(limit),
      allowance_(overhead_allowance),
      timeout_(timeout) {
  if (end_ == End::after_length && left_ == 0) state_ = State::done;
}

std::optional<std::uint64_t> BodyReader::left() const noexcept {
  if (is_done()) return 0;
  return end_ == End::after_length ? std::optional(left_) : std::nullopt;
}

void BodyReader::note_data(std::uint64_t count) noexcept {
  left_ -= count;
  if (end_ == End::at_close) announced_ += count;
  allowance_ = std::min(allowance_ + static_cast<std::int64_t>(count), overhead_allowance);
  if (left_ == 0) state_ = end_ == End::after_last_chunk ? State::chunk_end : State::done;
}

Errc BodyReader::take_line(std::string_view line) noexcept {
  if (!line.ends_with('\r')) return Errc::invalid_frame;
  line.remove_suffix(1);
  const auto size = static_cast<std::int64_t>(line.size());
  allowance_ -=
      state_ == State::trailers ? size : std::max<std::int64_t>(size - ordinary_overhead, 0);
  if (allowance_ < 0) return Errc::frame_too_large;

  if (state_ == State::chunk_size) {
    const std::optional<std::uint64_t> chunk = parse_chunk_size(line);
    if (!chunk) return Errc::invalid_frame;
    left_ = *chunk;
    announced_ += std::min(left_, std::numeric_limits<std::uint64_t>::max() - announced_);
    state_ = left_ != 0 ? State::data : State::trailers;
  } else if (line.empty()) {
    state_ = state_ == State::trailers ? State::done : State::chunk_size;
  } else if (state_ == State::chunk_end || has_control(line) || !line.contains(':') ||
             !is_token(line.substr(0, line.find(':')))) {
    return Errc::invalid_frame;
  }
  return {};
}

Task<Result<Buffer>> BodyReader::read(const Conn& conn) {
  return gathered_.empty() ? receive(conn) : ready(std::exchange(gathered_, {}));
}

Task<Result<Buffer>> BodyReader::receive(const Conn& conn) {
  while (state_ != State::data) {
    if (state_ == State::done) co_return failure(Errc::eof, conn);
    if (state_ == State::broken) co_return failure(Errc::invalid_frame, conn);
    Result<Buffer> line = co_await patiently(conn, poll::inbound, timeout_, [&conn](std::uint64_t) {
      return conn.read_frame(chunk_lines);
    });
    if (!line) co_return cut_short(std::move(line.error()), conn);
    if (const Errc fault = take_line(line->view()); fault != Errc()) {
      state_ = State::broken;
      co_return failure(fault, conn);
    }
  }
  if (is_past_limit()) co_return failure(Errc::frame_too_large, conn);
  Result<Buffer> piece = co_await patiently(
      conn, poll::inbound, timeout_, [&](std::uint64_t) { return conn.read_frame(AtMost(left_)); });
  if (!piece && piece.error() == Errc::eof && end_ == End::at_close) {
    state_ = State::done;
    co_return piece;
  }
  if (!piece) co_return cut_short(std::move(piece.error()), conn);
  note_data(piece->size());
  if (is_past_limit()) co_return failure(Errc::frame_too_large, conn);
  co_return piece;
}

Task<Result<Buffer>> BodyReader::read_all(const Conn& conn) {
  if (is_done()) co_return Buffer();
  if (is_past_limit() || left().value_or(0) > largest_frame) {
    co_return failure(Errc::frame_too_large, conn);
  }
  if (end_ == End::after_length) {
    Result<Buffer> body = co_await patiently(conn, poll::inbound, timeout_, [&](std::uint64_t) {
      return conn.read_exact(static_cast<std::size_t>(left_));
    });
    if (!body) co_return cut_short(std::move(body.error()), conn);
    note_data(left_);
    co_return body;
  }
  for (;;) {
    Result<Buffer> piece = co_await receive(conn);
    if (!piece && piece.error() == Errc::eof) co_return std::exchange(gathered_, {});
    if (!piece) co_return piece;
    if (piece->size() > largest_frame - gathered_.size()) {
      state_ = State::broken;
      co_return failure(Errc::frame_too_large, conn);
    }
    const Bytes bytes = *piece;
    netpark::detail::Message({&bytes, 1}).append_to(gathered_);
  }
}

}  // namespace netpark::http
