#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "sys/socket.hpp"

namespace netpark::sys {

/// The CPUs that the calling thread may run on.
std::vector<unsigned> allowed_cpus();
/// How many CPUs the process can keep busy, given its affinity and any quota.
unsigned usable_cpu_count();
/// Restricts the calling thread to `cpus`.
Outcome<void> run_only_on(const std::vector<unsigned>& cpus);

/// Names the calling thread, for debuggers and `top`. A long name is cut.
void name_this_thread(const std::string& name);
/// Asks that the calling thread's timed waits end on time.
void make_this_thread_punctual();
/// Asks that the calling thread run for this long at a time. A shorter slice gets a CPU sooner, but
/// no larger a share of it. Linux before 6.12 ignores it.
void set_time_slice(std::chrono::nanoseconds slice);

enum class ThreadId : std::int64_t {};

ThreadId this_thread_id();
/// Whether a thread of this process is asleep in the kernel, rather than running or waiting for a
/// CPU. False where the system does not say.
bool is_blocked(ThreadId thread);

/// Whether `fence_all_threads` works here. The first call is slow once the process has threads.
bool can_fence_all_threads();
/// Returns once every thread of the process has passed a full memory fence.
void fence_all_threads();

/// The soft limit on open files, which is huge where there is none.
std::uint64_t open_file_limit() noexcept;
/// Raises the soft limit on open files to the hard one, and returns it.
Outcome<std::uint64_t> raise_open_file_limit();

/// In bytes, or 0 if the system does not say.
std::uint64_t resident_memory() noexcept;
/// How many bytes the process can keep resident, given the machine and any limit.
std::uint64_t usable_memory();

}  // namespace netpark::sys
