#pragma once

#include "io/endpoint.hpp"

namespace netpark::detail {

/// Gives the outbox of a closed endpoint 5 seconds to drain, and then resets the connection. The
/// task that waits for it ignores cancellation, so a runtime does not end before it has.
void see_outbox_off(Endpoint& endpoint) noexcept;

}  // namespace netpark::detail
