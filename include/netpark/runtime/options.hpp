#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace netpark {

enum class Scheduling : std::uint8_t {
  /// Tasks move between workers, and any two may run in parallel, even with one worker.
  stealing,
  /// A task stays on the worker that it started on, whose tasks never overlap. There is no monitor.
  pinned,
};

/// The monitor gives a worker to a spare thread when one task has held it for a few milliseconds.
struct MonitorOptions {
  bool enabled = true;
  /// The most spare threads. When all are in use, a stuck task holds up its worker.
  std::size_t spare_threads = 64;
  /// Log where a stuck task was started, at most once a second.
  bool log = false;
};

struct RuntimeOptions {
  /// 0 is one for each CPU that the process may use, by its affinity and its cgroup's quota.
  std::size_t workers = 0;
  Scheduling scheduling = Scheduling::stealing;
  MonitorOptions monitor;
  /// The most threads that `blocking` uses at once; further calls queue.
  std::size_t blocking_threads = 512;
  /// Keep each worker's thread on one of the CPUs that the process may use, in turn.
  bool pin_to_cpus = false;
  /// How long an idle worker polls before it sleeps. It trades CPU time for latency.
  std::chrono::microseconds busy_poll{0};
  /// One of `Poller::names()`. If it is empty, the one in `NETPARK_POLLER`, or else the best.
  /// It is read only while the runtime starts.
  std::string_view poller;
  /// Batch system calls through io_uring, where it is allowed. `NETPARK_URING=0` also turns it off.
  bool io_uring = true;
  /// For tests: `Clock` stands still, and jumps to the next timer when nothing else can happen.
  /// There is one worker, and no monitor.
  bool virtual_clock = false;
};

}  // namespace netpark
