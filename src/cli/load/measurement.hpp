#pragma once

#include <chrono>

#include "fault.hpp"
#include "histogram.hpp"

namespace netpark::cli {

/// What a run saw after its warm-up.
struct Measurement {
  Histogram latencies;                 ///< One sample for each reply.
  std::chrono::nanoseconds elapsed{};  ///< Includes the wait for the last replies.
  FirstFault fault;
  bool interrupted = false;
};

}  // namespace netpark::cli
