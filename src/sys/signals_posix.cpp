#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

#include "sys/dialect.hpp"
#include "sys/posix.hpp"
#include "sys/signals.hpp"

namespace netpark::sys {
namespace {

// A handler may do little more than write to a pipe. The pipe is never closed, since a handler
// may be running at any time.
std::atomic<int> pipe_reader{-1};
std::atomic<int> pipe_writer{-1};
std::array<struct sigaction, NSIG> replaced;

void report(int signal) {
  const int interrupted_errno = errno;
  const auto byte = static_cast<unsigned char>(signal);
  [[maybe_unused]] const ssize_t dropped_if_full = ::write(pipe_writer, &byte, 1);
  errno = interrupted_errno;
}

Outcome<void> open_signal_pipe() {
  auto pipe = open_pipe();
  if (!pipe) return std::unexpected(pipe.error());
  pipe_reader = number_of(pipe->reader.release());
  ::fcntl(pipe_reader, F_SETFL, 0);  // `next_signal` blocks.
  pipe_writer = number_of(pipe->writer.release());
  return {};
}

}  // namespace

Outcome<void> catch_signal(int signal) {
  if (signal <= 0 || signal >= NSIG) return std::unexpected(std::errc::invalid_argument);
  if (pipe_writer < 0) {
    if (auto opened = open_signal_pipe(); !opened) return opened;
  }
  struct sigaction action{};
  action.sa_handler = report;
  action.sa_flags = SA_RESTART;
  if (::sigaction(signal, &action, &replaced[static_cast<std::size_t>(signal)]) != 0) {
    return last_error();
  }
  return {};
}

void restore_signal(int signal) {
  ::sigaction(signal, &replaced[static_cast<std::size_t>(signal)], nullptr);
}

int next_signal() {
  unsigned char byte = 0;
  while (::read(pipe_reader, &byte, 1) != 1) {
  }
  return byte;
}

}  // namespace netpark::sys
