#pragma once

#include <cstdint>
#include <stdexcept>

#include <netpark/netpark.hpp>

// Each benchmark does `count` operations, the same ones as its twin in peers/go/micro.

namespace micro {

namespace np = netpark;

/// Starts a task and joins it, one at a time.
np::Task<> spawn(std::int64_t count);

/// Starts a batch of tasks, then joins them all.
np::Task<> spawn_batch(std::int64_t count);

/// Halves the work until each task has one leaf to compute.
np::Task<> fork_join(std::int64_t count);

/// Says when all its tasks are asleep, then waits to be measured and killed.
np::Task<> sleepers(std::int64_t count);

/// Moves the read deadline of a live TCP connection.
np::Task<> deadline(std::int64_t count);

/// Sends a number to another task and gets it back, over unbuffered channels.
np::Task<> rendezvous(std::int64_t count);

/// Receives from one buffered channel that many tasks fill.
np::Task<> senders(std::int64_t count);

/// Receives from four buffered channels, each with its own sender.
np::Task<> select_on_four(std::int64_t count);

/// Has many tasks increment one counter under one lock.
np::Task<> mutex(std::int64_t count);

inline void require(bool condition, const char* what) {
  if (!condition) throw std::runtime_error(what);
}

}  // namespace micro
