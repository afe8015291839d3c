#pragma once

#include "sys/socket.hpp"

namespace netpark::sys {

/// From now on `signal` is reported by `next_signal`, instead of what it did before.
Outcome<void> catch_signal(int signal);
/// Puts back what `catch_signal` replaced. The two must not be called concurrently.
void restore_signal(int signal);
/// Blocks until a caught signal arrives. Call it from one thread, after the first `catch_signal`.
int next_signal();

}  // namespace netpark::sys
