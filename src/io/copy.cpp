#include <netpark/io/copy.hpp>

#include <cstddef>
#include <utility>

#include <netpark/sync/group.hpp>

namespace netpark {
namespace {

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
  for (;;) {
    const Result<Buffer> chunk = co_await from.read();
    if (!chunk && chunk.error() == Errc::eof) break;
    if (!chunk) co_return after(copied, chunk.error());
    if (const Result<void> written = co_await to.write(*chunk); !written) {
      co_return after(copied, written.error());
    }
    copied += chunk->size();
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
