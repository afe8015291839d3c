#include "http/patience.hpp"

#include <algorithm>
#include <vector>

namespace netpark::http {
namespace {

/// Above this, a write of its own costs less than the copy into the outbox.
constexpr std::size_t largest_queued_message = std::size_t{16} * 1024;

std::vector<Bytes> rest_of(std::span<const Bytes> pieces, std::size_t sent) {
  std::vector<Bytes> rest;
  rest.reserve(pieces.size());
  for (const Bytes piece : pieces) {
    const std::size_t skipped = std::min(sent, piece.size());
    rest.emplace_back(piece.view().substr(skipped));
    sent -= skipped;
  }
  return rest;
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
  co_return co_await patiently(conn, poll::outbound, timeout, [&](std::uint64_t done) {
    return done == 0 ? conn.write(pieces)
                     : conn.write(rest_of(pieces, static_cast<std::size_t>(done)));
  });
}

}  // namespace netpark::http
