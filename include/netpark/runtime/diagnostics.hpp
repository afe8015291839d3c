#pragma once

#include <cstdint>
#include <string>

namespace netpark {

/// Each figure is read by itself, while the workers run.
struct Stats {
  // At this moment.
  std::uint64_t workers = 0;
  std::uint64_t tasks = 0;
  std::uint64_t queued_tasks = 0;  ///< Ready to run, and waiting for a worker.
  std::uint64_t timers = 0;
  std::uint64_t descriptors = 0;  ///< Sockets that a poller knows.
  std::uint64_t spare_threads = 0;
  std::uint64_t blocking_threads = 0;
  std::uint64_t object_pool_bytes = 0;  ///< Held by the process for frames, tasks and connections.
  std::uint64_t buffer_pool_bytes = 0;  ///< Held by the process for buffers.

  // Since the start.
  std::uint64_t tasks_started = 0;
  std::uint64_t steals = 0;  ///< Tasks that an idle worker took from a busy one.
  std::uint64_t polls = 0;
  std::uint64_t batches = 0;        ///< Entries to the kernel that made several calls,
  std::uint64_t batched_calls = 0;  ///< and the calls that they made.
  std::uint64_t take_overs = 0;     ///< Times that the monitor replaced a stuck thread.
};

/// The sum over the process's live runtimes.
[[nodiscard]] Stats stats();

/// Every task of the process, grouped by where it started and what it waits for, with how long,
/// the largest group first. It stops no worker, so the lines are not all of one instant.
[[nodiscard]] std::string dump_tasks();

}  // namespace netpark
