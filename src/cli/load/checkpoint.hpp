#pragma once

#include <netpark/netpark.hpp>

namespace netpark::cli {

// Where a parent process can read the server's counters, since nothing is in flight. Both wait for
// SIGCONT, and throw where there is no such signal.

/// Stops the process.
void stop_at_checkpoint();

/// Prints a line, and lets the other tasks go on. Fails with `cancelled`.
Task<Result<void>> wait_at_live_checkpoint();

}  // namespace netpark::cli
