#pragma once

// Moving bytes between sockets without a copy, through a pipe. Only Linux can; elsewhere these fail
// with `operation_not_supported`. None of them blocks.

#include <cstddef>

#include "sys/socket.hpp"

namespace netpark::sys {

struct SplicePipe {
  OwnedHandle reader;
  OwnedHandle writer;
  std::size_t capacity = 0;
};

extern const bool can_splice;

/// Fails if the system grants less than `capacity`.
Outcome<SplicePipe> open_splice_pipe(std::size_t capacity);

/// At TCP's urgent mark it says `operation_would_block`, or 0, though bytes may follow.
Outcome<std::size_t> splice_in(Handle socket, const SplicePipe& pipe, std::size_t most);
/// The pipe holds `size` bytes. It never raises SIGPIPE.
Outcome<std::size_t> splice_out(const SplicePipe& pipe, Handle socket, std::size_t size);

}  // namespace netpark::sys
