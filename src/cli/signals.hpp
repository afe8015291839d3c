#pragma once

#include <netpark/netpark.hpp>

namespace netpark::cli {

/// Runs `work`, and cancels it on SIGINT or SIGTERM. `dump_signal` prints every task.
/// The signals are caught before `work` starts, and `work` has ended when this returns.
Task<Result<void>> until_signalled(Task<Result<void>> work);

}  // namespace netpark::cli
