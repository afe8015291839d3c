#pragma once

#include <cstddef>
#include <functional>

#include <netpark/netpark.hpp>

#include "plan.hpp"

namespace netpark::cli {

/// Opens connection number `number` to the plan's target, with TLS if that has it.
Task<Result<Conn>> dial_target(const Plan& plan, std::size_t number, SocketOptions socket = {});

using Connect = std::function<Task<Result<void>>(std::size_t number)>;

/// Awaits `connect` for each of the plan's connections, a few at a time, and shows progress. It
/// begins no more after the first failure.
Task<Result<void>> connect_all(const Plan& plan, Connect connect);

}  // namespace netpark::cli
