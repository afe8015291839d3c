#pragma once

#include <netpark/gateway/settings.hpp>

namespace netpark::gateway {

/// With the limits that were 0 worked out. It throws as `validate` does, but leaves the settings
/// of access to `Access`.
[[nodiscard]] Settings worked_out(Settings settings);

}  // namespace netpark::gateway
