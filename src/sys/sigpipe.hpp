#pragma once

// For Linux and FreeBSD, which send SIGPIPE to the thread that wrote.

#include <pthread.h>

#include <csignal>
#include <cstddef>
#include <ctime>
#include <span>

#include "sys/posix.hpp"

namespace netpark::sys {

/// Makes a call that sends up to `size` bytes, and has no flag against SIGPIPE. The signal is
/// blocked meanwhile, and taken back if the call raised it; no handler changes.
template <class Call>
Outcome<std::size_t> without_sigpipe(std::size_t size, Call call) noexcept {
  sigset_t only_sigpipe;
  sigset_t former;
  sigset_t pending;
  sigemptyset(&only_sigpipe);
  sigaddset(&only_sigpipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &only_sigpipe, &former);
  const bool was_blocked = sigismember(&former, SIGPIPE) == 1;
  const bool was_pending =
      was_blocked && ::sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE) == 1;

  const Outcome<std::size_t> sent = call();

  // A call that sends some bytes and then meets the broken connection reports only the bytes.
  const bool may_have_raised = sent ? *sent < size : sent.error() == std::errc::broken_pipe;
  if (may_have_raised && !was_pending) {
    const std::timespec at_once{};
    ::sigtimedwait(&only_sigpipe, nullptr, &at_once);
  }
  if (!was_blocked) ::pthread_sigmask(SIG_UNBLOCK, &only_sigpipe, nullptr);
  return sent;
}

inline Outcome<std::size_t> write_with_sigpipe_blocked(Handle file,
                                                       std::span<const iovec> vectors) noexcept {
  std::size_t size = 0;
  for (const iovec& vector : vectors) size += vector.iov_len;
  return without_sigpipe(size, [&] { return write_vectors(file, vectors); });
}

}  // namespace netpark::sys
