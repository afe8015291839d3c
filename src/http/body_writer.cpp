#include <netpark/http/body_writer.hpp>

#include <array>
#include <charconv>

#include "http/patience.hpp"
#include "http/syntax.hpp"

namespace netpark::http {
namespace {

/// The line before a chunk.
class ChunkSize {
 public:
  explicit ChunkSize(std::uint64_t size) noexcept {
    char* end = std::to_chars(text_.data(), text_.data() + text_.size(), size, 16).ptr;
    size_ = static_cast<std::size_t>(std::ranges::copy(crlf, end).out - text_.data());
  }

  [[nodiscard]] std::string_view line() const noexcept { return {text_.data(), size_}; }

 private:
  std::array<char, 18> text_{};
  std::size_t size_;
};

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

Result<void> BodyWriter::account_for(std::uint64_t count) {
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
  const ChunkSize size(bytes.size());
  const std::array<Bytes, 3> chunk = {size.line(), bytes, crlf};
  const auto pieces = is_chunked_ ? std::span<const Bytes>(chunk) : std::span(chunk).subspan(1, 1);
  if (try_send(conn_, pieces)) co_return {};
  co_return note_sent(co_await send(conn_, pieces, timeout_));
}

Task<Result<void>> BodyWriter::write(File file, std::uint64_t offset, std::uint64_t count) {
  Result<void> sent = account_for(count);
  if (!sent || count == 0) co_return sent;
  if (is_chunked_) sent = conn_.try_write(ChunkSize(count).line(), SIZE_MAX);
  if (sent) {
    sent = co_await patiently(conn_, poll::outbound, timeout_, [&](std::uint64_t done) {
      return send_file(conn_, file, offset + done, count - done);
    });
  }
  if (sent && is_chunked_) sent = conn_.try_write(crlf, SIZE_MAX);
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
