// What Linux and FreeBSD have in common, and macOS lacks: dialect_darwin.cpp does without it.

#include <fcntl.h>
#include <unistd.h>

#include <array>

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

Outcome<void> suppress_sigpipe(Handle /*socket*/) { return {}; }

}  // namespace netpark::sys

#endif
