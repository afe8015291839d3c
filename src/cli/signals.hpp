#pragma once

#include <netpark/netpark.hpp>

namespace netpark::cli {

/// Runs `work`, and cancels it on SIGINT or SIGTERM. SIGUSR1 prints every task to standard error.
/// The signals are caught before `work` starts, and `work` has ended when this returns.
Task<Result<void>> until_signalled(Task<Result<void>> work);

}  // namespace netpark::cli
