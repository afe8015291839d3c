#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include <CLI/App.hpp>
#include <netpark/runtime/options.hpp>

#include "bindings.hpp"
#include "frame_format.hpp"

// Each option stores into `value`, whose present content is the default.

namespace netpark::cli {

CLI::Option* add_bound(CLI::App& command, const std::string& name, const Binding& binding,
                       const std::string& help);

/// Takes a whole number from 1 to `limit`.
CLI::Option* add_count(CLI::App& command, const std::string& name, std::size_t& value,
                       std::size_t limit, const std::string& help);

/// Takes a time of at least `least`.
CLI::Option* add_duration(CLI::App& command, const std::string& name,
                          std::chrono::nanoseconds& value, std::chrono::nanoseconds least,
                          const std::string& help);

/// `--framing`, which both ends of an echo take.
CLI::Option* add_framing(CLI::App& command, FrameFormat& value);

/// `--workers` and `--poller`.
void add_runtime_options(CLI::App& command, RuntimeOptions& value);

}  // namespace netpark::cli
