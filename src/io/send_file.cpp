// The disk is read by the task, and never by a driver: only a worker that is stuck in a task can be
// replaced.

#include <algorithm>
#include <array>
#include <utility>

#include <netpark/io/file.hpp>

#include "io/write_turn.hpp"
#include "poll/custom_attempt.hpp"
#include "poll/descriptor.hpp"
#include "sys/file.hpp"

namespace netpark {
namespace {

using detail::WriteTurn;

/// Up to here, a copy and a share of the batch cost less than a call of the file's own.
constexpr std::size_t largest_queued = std::size_t{16} << 10;
constexpr std::size_t copied_piece = std::size_t{64} << 10;

/// What is left to send.
struct Range {
  void advance(std::uint64_t sent) noexcept {
    offset += sent;
    count -= sent;
  }
  [[nodiscard]] std::size_t at_most(std::size_t limit) const noexcept {
    return static_cast<std::size_t>(std::min<std::uint64_t>(count, limit));
  }

  std::uint64_t offset;
  std::uint64_t count;
};

Task<Result<void>> queue_whole(const Conn& to, const File& file, Range range) {
  Buffer bytes(range.at_most(largest_queued));
  if (Result<void> read = file.read_at(range.offset, bytes); !read) co_return read;
  co_return co_await to.enqueue(std::move(bytes));
}

Task<Result<void>> send_by_copying(WriteTurn& turn, const File& file, Range& rest) {
  Buffer piece = Buffer::filling_block(copied_piece);
  while (rest.count != 0) {
    piece.remove_suffix(piece.size() - rest.at_most(piece.size()));
    if (Result<void> read = file.read_at(rest.offset, piece); !read) co_return read;
    if (Result<void> written = co_await turn.write(piece); !written) {
      rest.advance(written.error().transferred());
      co_return written;
    }
    rest.advance(piece.size());
  }
  co_return {};
}

class RoomCheck final : public poll::Attempt {
  sys::Outcome<Progress> make(poll::Operation& operation) noexcept override {
    const sys::Outcome<void> room = sys::check_room(operation.descriptor->handle.get());
    if (!room) return std::unexpected(room.error());
    return Progress::finished;
  }
};

/// The system, the file system or the range rules `sendfile` out, and the connection is unharmed.
bool calls_for_copying(std::errc error) noexcept {
  using enum std::errc;
  constexpr std::array refusals = {operation_not_supported, not_supported,   function_not_supported,
                                   invalid_argument,        value_too_large, not_a_socket};
  return std::ranges::find(refusals, error) != refusals.end();
}

/// It succeeds with some left if that has to be copied.
Task<Result<void>> send_directly(WriteTurn& turn, sys::Handle file, Range& rest) {
  // The turn keeps it open from here on.
  const auto socket = static_cast<sys::Handle>(turn.stream().native_handle());
  if (socket == sys::Handle::none) co_return std::unexpected(Error(Errc::closed));
  for (RoomCheck room;;) {
    const sys::Outcome<std::size_t> sent = sys::send_file(
        socket, file, static_cast<std::int64_t>(rest.offset), rest.at_most(sys::largest_send));
    if (sent) {
      if (*sent == 0) co_return std::unexpected(Error(Errc::unexpected_eof));
      turn.stream().note_sent();
      rest.advance(*sent);
      if (rest.count == 0) co_return {};
    } else if (calls_for_copying(sent.error())) {
      co_return {};
    } else if (!poll::says_to_try_again(sent.error())) {
      co_return std::unexpected(Error(sent.error()));
    }
    if (Result<void> waited = co_await turn.attempt(room); !waited) co_return waited;
  }
}

Task<Result<void>> send_in_turn(detail::Stream& stream, const File& file, Range& rest) {
  WriteTurn turn(stream);
  if (Result<void> taken = co_await turn.take(); !taken) co_return taken;
  if (stream.is_plain_socket()) {
    Result<void> sent = co_await send_directly(turn, detail::open_file_of(file)->handle, rest);
    if (!sent || rest.count == 0) co_return sent;
  }
  co_return co_await send_by_copying(turn, file, rest);
}

}  // namespace

Task<Result<void>> send_file(Conn to, File file, std::uint64_t offset, std::uint64_t count) {
  detail::Stream* const stream = detail::stream_of(to);
  Range rest{offset, count};
  Result<void> sent;
  if (stream == nullptr || detail::open_file_of(file) == nullptr) {
    sent = std::unexpected(Error(Errc::closed));
  } else if (count <= largest_queued) {
    sent = co_await queue_whole(to, file, rest);
  } else {
    sent = co_await send_in_turn(*stream, file, rest);
  }
  if (sent) co_return {};
  co_return std::unexpected(Error(sent.error().code(), "send_file", to.remote_address(),
                                  static_cast<std::size_t>(count - rest.count)));
}

Task<Result<void>> send_file(Conn to, File file) {
  const std::uint64_t size = file.size();
  return send_file(std::move(to), std::move(file), 0, size);
}

}  // namespace netpark
