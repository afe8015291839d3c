#pragma once

#include <netpark/runtime/options.hpp>

#include "plan.hpp"

namespace netpark::cli {

/// Carries out `plan`, and prints its report. Throws `std::runtime_error` with the first fault.
void run_load(const Plan& plan, const RuntimeOptions& runtime);

}  // namespace netpark::cli
