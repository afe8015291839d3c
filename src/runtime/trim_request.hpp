#pragma once

#include <atomic>
#include <cstdint>

namespace netpark::detail {

enum class Trim : std::uint8_t {
  some_unused,  ///< By a worker, once in a `pool::trim_period`.
  all,          ///< By a runtime that ends, after which nobody may be left to do it.
};

/// For fibers' stacks, of which the runtime knows nothing. Whoever calls it has cleared it.
inline constinit std::atomic<void (*)(Trim) noexcept> trim_request{nullptr};

}  // namespace netpark::detail
