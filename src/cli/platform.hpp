#pragma once

// What the command does differently on each system.

#include <string_view>
#include <vector>

namespace netpark::cli {

/// SIGUSR1, or on Windows Ctrl+Break.
extern const int dump_signal;

/// What `RuntimeOptions::poller` may be, the default first.
std::vector<std::string_view> runtime_pollers();

/// Whether standard error shows on a terminal that can repaint a line.
bool errors_go_to_a_terminal();

}  // namespace netpark::cli
