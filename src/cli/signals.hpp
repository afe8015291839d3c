#pragma once

#include <netpark/netpark.hpp>

namespace netpark::cli {

/// Runs `work`, and cancels it on SIGINT or SIGTERM. `dump_signal` prints every task.
/// The signals are caught before `work` starts, and `work` has ended when this returns.
Task<Result<void>> until_signalled(Task<Result<void>> work);

/// The same, on a new runtime, with as many open files as the process may have.
Result<void> run_until_signalled(Task<Result<void>> work, const RuntimeOptions& options);

}  // namespace netpark::cli
