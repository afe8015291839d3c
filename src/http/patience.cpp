#include "http/patience.hpp"

#include <algorithm>
#include <vector>

namespace netpark::http {
namespace {

/// Above this, a write of its own costs less than the copy into the outbox.
constexpr std::size_t largest_queued_message = std::size_t{16} * 1024;

std::vector<Bytes> without_first(std::span<const Bytes> pieces, std::uint64_t count) {
  std::vector<Bytes> rest;
  for (const Bytes piece : pieces) {
    const auto skipped = static_cast<std::size_t>(std::min<std::uint64_t>(count, piece.size()));
    count -= skipped;
    rest.emplace_back(piece.view().substr(skipped));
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
  return patiently(conn, poll::outbound, timeout, [&conn, pieces](std::uint64_t done) {
    return done == 0 ? conn.write(pieces) : conn.write(without_first(pieces, done));
  });
}

}  // namespace netpark::http
