#pragma once

#include <netpark/netpark.hpp>

#include "measurement.hpp"
#include "plan.hpp"

namespace netpark::cli {

/// Connects, warms up and measures. Stops at the first failure on any connection. If it is
/// cancelled, `measurement` holds what was seen until then.
Task<Result<void>> drive(const Plan& plan, Measurement& measurement);

}  // namespace netpark::cli
