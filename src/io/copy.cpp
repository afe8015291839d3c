#include <netpark/io/copy.hpp>

#include <cstddef>
#include <optional>
#include <utility>

#include <netpark/sync/group.hpp>

#include "io/splice.hpp"

namespace netpark {
namespace {

using detail::SplicePipes;
using detail::Stream;

// A read and a write each take a share of a batch, where a splice takes five calls of its own. So a
// stream has to prove that it is large, and keep proving it.
constexpr std::size_t smallest_read_before_splicing = std::size_t{32} << 10;
constexpr std::size_t smallest_worthwhile_splice = std::size_t{16} << 10;
constexpr int most_small_splices_in_a_row = 2;

bool can_splice(const Stream& from, const Stream& to) noexcept {
  return sys::can_splice && from.is_plain_socket() && to.is_plain_socket();
}

/// It succeeds when a plain read should come next.
Task<Result<void>> splice_while_large(Stream& from, Stream& to, SplicePipes& pipes,
                                      std::uint64_t& copied) {
  for (int small = 0; small < most_small_splices_in_a_row;) {
    const Result<std::size_t> count = co_await detail::SpliceIn(from, pipes);
    if (!count) co_return std::unexpected(count.error());
    if (*count == 0) break;
    if (Result<void> sent = co_await detail::SpliceOut(to, pipes, *count); !sent) co_return sent;
    copied += *count;
    small = *count < smallest_worthwhile_splice ? small + 1 : 0;
  }
  co_return {};
}

/// `error`, with a count from the start of the copy.
std::unexpected<Error> after(std::uint64_t copied, const Error& error) {
  // An operation's name is a string literal.
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
  return std::unexpected(Error(error.code(), error.operation().data(), error.address(),
                               static_cast<std::size_t>(copied) + error.transferred()));
}

bool peer_stopped_reading(const Error& error) noexcept {
  return error.operation() == "write" &&
         (error == std::errc::broken_pipe || error == std::errc::connection_reset);
}

/// Fails only if the other direction should end too.
Task<Result<void>> relay_one_way(const Conn& from, const Conn& to, Result<std::uint64_t>& copied) {
  copied = co_await copy(from, to);
  if (copied || peer_stopped_reading(copied.error())) co_return {};
  co_return std::unexpected(copied.error());
}

}  // namespace

Task<Result<std::uint64_t>> copy(Conn from, Conn to) {
  std::uint64_t copied = 0;
  std::optional<SplicePipes> pipes;
  for (;;) {
    Result<Buffer> chunk = co_await from.read();
    if (!chunk && chunk.error() == Errc::eof) break;
    if (!chunk) co_return after(copied, chunk.error());
    if (const Result<void> written = co_await to.write(*chunk); !written) {
      co_return after(copied, written.error());
    }
    copied += chunk->size();
    if (chunk->size() < smallest_read_before_splicing) continue;

    Stream& source = *detail::stream_of(from);
    Stream& sink = *detail::stream_of(to);
    if (!can_splice(source, sink)) continue;
    *chunk = {};
    if (!pipes) pipes.emplace();
    if (const Result<void> spliced = co_await splice_while_large(source, sink, *pipes, copied);
        !spliced) {
      co_return after(copied, spliced.error());
    }
  }
  if (const Result<void> ended = to.close_write(); !ended) co_return after(copied, ended.error());
  co_return copied;
}

Task<Result<Relayed>> relay(Conn first, Conn second) {
  Result<std::uint64_t> there;
  Result<std::uint64_t> back;
  Result<void> ended = co_await with_group([&](Group& group) {
    group.go(relay_one_way(second, first, back));
    return relay_one_way(first, second, there);
  });
  if (!ended) {
    first.abort();
    second.abort();
    co_return std::unexpected(std::move(ended.error()));
  }
  first.close();
  second.close();
  if (!there) co_return std::unexpected(std::move(there.error()));
  if (!back) co_return std::unexpected(std::move(back.error()));
  co_return Relayed{*there, *back};
}

}  // namespace netpark
