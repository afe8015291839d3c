#include "http/patience.hpp"

#include <algorithm>
#include <vector>

#include <netpark/runtime/sleep.hpp>

namespace netpark::http {
namespace {

/// Above this, a write of its own costs less than the copy into the outbox.
constexpr std::size_t largest_queued_message = std::size_t{16} * 1024;

/// A larger write would fill the socket's buffer in one call: other tasks would wait for that, and
/// its bytes would have left the processor's cache before they were passed on. This is a whole
/// number of TLS records, and just under two of TCP's largest segments.
constexpr std::size_t largest_write = std::size_t{112} * 1024;

/// What the pieces hold from `start` up to `end`.
std::vector<Bytes> slice(std::span<const Bytes> pieces, std::size_t start, std::size_t end) {
  std::vector<Bytes> parts;
  parts.reserve(pieces.size());
  for (const Bytes piece : pieces) {
    parts.emplace_back(piece.view().substr(0, end).substr(std::min(start, piece.size())));
    start -= std::min(start, piece.size());
    end -= std::min(end, piece.size());
  }
  return parts;
}

}  // namespace

bool try_send(const Conn& conn, std::span<const Bytes> pieces) noexcept {
  const netpark::detail::Message message(pieces);
  netpark::detail::Stream& stream = *netpark::detail::stream_of(conn);
  return stream.try_append(message.size(), [&message](std::byte* place) {
    message.copy_to(place);
  }) || (message.size() <= largest_queued_message && stream.enqueue(message, outbox_limit));
}

Task<Result<void>> send(const Conn& conn, std::span<const Bytes> pieces, Clock::duration timeout) {
  const std::size_t size = netpark::detail::Message(pieces).size();
  for (std::size_t start = 0;; start += largest_write) {
    const std::size_t end = std::min(start + largest_write, size);
    Result<void> sent = co_await patiently(conn, poll::outbound, timeout, [&](std::uint64_t done) {
      const std::size_t next = start + static_cast<std::size_t>(done);
      const bool is_whole = next == 0 && end == size;
      return is_whole ? conn.write(pieces) : conn.write(slice(pieces, next, end));
    });
    if (!sent || end == size) co_return sent;
    co_await yield();
  }
}

}  // namespace netpark::http
