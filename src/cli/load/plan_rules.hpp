#pragma once

#include <set>
#include <string>

#include "plan.hpp"

namespace netpark::cli {

/// The names of those that the command line has, such as `--size`.
using GivenOptions = std::set<std::string>;

/// Fills in what the options imply. Throws `std::invalid_argument` for options that do not go
/// together, or would have no effect.
void complete_plan(Plan& plan, const GivenOptions& given);

}  // namespace netpark::cli
