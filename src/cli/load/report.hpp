#pragma once

#include <iosfwd>

#include "measurement.hpp"
#include "plan.hpp"

namespace netpark::cli {

void print_text(std::ostream& out, const Plan& plan, const Measurement& measurement);

/// One object on one line.
void print_json(std::ostream& out, const Plan& plan, const Measurement& measurement);

}  // namespace netpark::cli
