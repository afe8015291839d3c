#pragma once

#include <atomic>

namespace netpark::detail {

/// For fibers' stacks, of which the runtime knows nothing. A worker calls and clears it when it
/// next trims the memory pool, which is within a `pool::trim_period`.
inline constinit std::atomic<void (*)() noexcept> trim_request{nullptr};

}  // namespace netpark::detail
