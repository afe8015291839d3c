#include <unistd.h>

#include <csignal>

#include <netpark/poll/poller.hpp>

#include "platform.hpp"

namespace netpark::cli {

const int dump_signal = SIGUSR1;

std::vector<std::string_view> runtime_pollers() { return Poller::names(); }

bool errors_go_to_a_terminal() { return ::isatty(STDERR_FILENO) == 1; }

}  // namespace netpark::cli
