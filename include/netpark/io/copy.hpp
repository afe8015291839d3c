#pragma once

#include <cstdint>

#include <netpark/base/error.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark {

/// Writes to `to` all that `from` has yet to give, passes its end on with `close_write`, and gives
/// the count. A large stream between two sockets stays in the kernel, where the system can do that.
/// While it waits for input it holds no buffer and no kernel pipe.
///
/// Fails as the read or the write did, and then ends neither connection. The error carries the
/// count that `to` was handed; what was read beyond that is lost. It never raises SIGPIPE.
Task<Result<std::uint64_t>> copy(Conn from, Conn to);

struct Relayed {
  std::uint64_t first_to_second = 0;
  std::uint64_t second_to_first = 0;
};

/// Copies both ways at once, as a proxy does, until both have ended; then it closes both.
///
/// If a copy fails, or the caller is cancelled, it aborts both, so that no peer takes a cut stream
/// for a whole one. A peer that has merely stopped reading still gets its reply across.
Task<Result<Relayed>> relay(Conn first, Conn second);

}  // namespace netpark
