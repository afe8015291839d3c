// What Linux and FreeBSD have in common, and macOS lacks: dialect_darwin.cpp does without it.

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <ctime>

#include "sys/dialect.hpp"

#ifndef __APPLE__

namespace netpark::sys {

Outcome<OwnedHandle> open_socket(int domain, int type) {
  return owned(::socket(domain, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

Outcome<OwnedHandle> accept_socket(Handle listener, sockaddr* remote, socklen_t* size) {
  return owned(::accept4(number_of(listener), remote, size, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

Outcome<Pipe> open_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_NONBLOCK | O_CLOEXEC) != 0) return last_error();
  return Pipe{OwnedHandle(Handle{ends[0]}), OwnedHandle(Handle{ends[1]})};
}

// The signal goes to the thread that wrote, which blocks it and then takes it.
Outcome<std::size_t> write_without_signal(Handle file, std::span<const iovec> vectors) {
  sigset_t sigpipe{};
  sigset_t mask{};
  sigset_t pending{};
  sigemptyset(&sigpipe);
  sigaddset(&sigpipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &sigpipe, &mask);
  if (sigismember(&mask, SIGPIPE) == 1) ::sigpending(&pending);

  const auto written =
      counted(::writev(number_of(file), vectors.data(), static_cast<int>(vectors.size())));
  std::size_t wanted = 0;
  for (const iovec& vector : vectors) wanted += vector.iov_len;
  // A write that the reader's leaving cuts short raises it too.
  const bool may_have_raised =
      written ? *written < wanted : written.error() == std::errc::broken_pipe;
  if (may_have_raised && sigismember(&pending, SIGPIPE) != 1) {
    const timespec no_wait{};
    while (::sigtimedwait(&sigpipe, nullptr, &no_wait) < 0 && errno == EINTR) {
    }
  }
  ::pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  return written;
}

}  // namespace netpark::sys

#endif
