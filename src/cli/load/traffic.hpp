#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <netpark/netpark.hpp>

#include "client.hpp"
#include "histogram.hpp"
#include "plan.hpp"
#include "schedule.hpp"

// What clients do. Each of these ends with nothing in flight, unless it fails or is cancelled.

namespace netpark::cli {

/// Connects, sends one request and checks its reply.
Task<Result<void>> connect_and_exchange(Client& client);

/// Sends on schedule, with at most `plan.in_flight` requests unanswered.
Task<Result<void>> keep_busy(Client& client, Schedule schedule, const Plan& plan,
                             Histogram& latencies);

/// Connects, exchanges and closes, on schedule. A latency covers all three.
Task<Result<void>> churn(Client& client, Schedule schedule, Histogram& latencies);

/// Until `end`, the first member publishes `burst` messages, and all receive them before the next
/// burst. Each delivery has a latency, which counts from the publishing.
Task<Result<void>> fan_out(std::span<const std::unique_ptr<Client>> members, std::size_t burst,
                           Clock::time_point end, Histogram& latencies);

}  // namespace netpark::cli
