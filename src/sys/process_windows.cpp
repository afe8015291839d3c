#include <algorithm>
#include <climits>
#include <cstdint>

#include "sys/process.hpp"
#include "sys/windows.hpp"

// This needs the types that the above brings.
#include <psapi.h>

namespace netpark::sys {
namespace {

/// A thread runs within one group of CPUs. They are numbered as if every group were full.
constexpr unsigned group_size = sizeof(KAFFINITY) * CHAR_BIT;

/// The hard cap of the process's job, as a container has, in whole CPUs.
unsigned job_cpu_limit() noexcept {
  constexpr DWORD capped =
      JOB_OBJECT_CPU_RATE_CONTROL_ENABLE | JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP;
  constexpr DWORD whole_machine = 10'000;
  JOBOBJECT_CPU_RATE_CONTROL_INFORMATION control{};
  const bool known = ::QueryInformationJobObject(nullptr, JobObjectCpuRateControlInformation,
                                                 &control, sizeof(control), nullptr) != FALSE;
  if (!known || (control.ControlFlags & capped) != capped) return UINT_MAX;
  const DWORD share = control.CpuRate * ::GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
  return (share + whole_machine - 1) / whole_machine;
}

/// The tighter of the job's limits on each of its processes and on all of them.
std::uint64_t job_memory_limit() noexcept {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  std::uint64_t limit = UINT64_MAX;
  if (::QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation, &limits,
                                  sizeof(limits), nullptr) == FALSE) {
    return limit;
  }
  const DWORD flags = limits.BasicLimitInformation.LimitFlags;
  if ((flags & JOB_OBJECT_LIMIT_PROCESS_MEMORY) != 0) limit = limits.ProcessMemoryLimit;
  if ((flags & JOB_OBJECT_LIMIT_JOB_MEMORY) != 0) {
    limit = std::min<std::uint64_t>(limit, limits.JobMemoryLimit);
  }
  return limit;
}

}  // namespace

std::vector<unsigned> allowed_cpus() {
  GROUP_AFFINITY affinity{};
  std::vector<unsigned> cpus;
  if (::GetThreadGroupAffinity(::GetCurrentThread(), &affinity) == FALSE) return cpus;
  for (unsigned cpu = 0; cpu < group_size; ++cpu) {
    if ((affinity.Mask >> cpu & 1U) != 0) cpus.push_back((affinity.Group * group_size) + cpu);
  }
  return cpus;
}

unsigned usable_cpu_count() {
  return std::max(1U, std::min(static_cast<unsigned>(allowed_cpus().size()), job_cpu_limit()));
}

Outcome<void> run_only_on(const std::vector<unsigned>& cpus) {
  GROUP_AFFINITY affinity{};
  for (const unsigned cpu : cpus) {
    affinity.Group = static_cast<WORD>(cpu / group_size);
    affinity.Mask |= KAFFINITY{1} << cpu % group_size;
  }
  if (::SetThreadGroupAffinity(::GetCurrentThread(), &affinity, nullptr) == FALSE) {
    return last_error();
  }
  return {};
}

void name_this_thread(const std::string& name) {
  using Describe = HRESULT WINAPI(HANDLE, const wchar_t*);
  if (auto* describe = find_function<Describe>(L"kernelbase.dll", "SetThreadDescription")) {
    describe(::GetCurrentThread(), std::wstring(name.begin(), name.end()).c_str());
  }
}

// A thread that wakes beside a spinning one of its own priority may wait out that one's turn.
void make_this_thread_punctual() {
  ::SetThreadPriority(::GetCurrentThread(), THREAD_PRIORITY_HIGHEST);
}

// Windows has one length of turn for all threads, and favours one that an event has just woken.
void set_time_slice(std::chrono::nanoseconds /*slice*/) {}

ThreadId this_thread_id() { return ThreadId{::GetCurrentThreadId()}; }

// Windows says so only in a snapshot of every thread on the machine.
bool is_blocked(ThreadId /*thread*/) { return false; }

// Wine has the call, but in many versions it does nothing.
bool can_fence_all_threads() { return !is_wine(); }

void fence_all_threads() { ::FlushProcessWriteBuffers(); }

std::uint64_t open_file_limit() noexcept {
  constexpr std::uint64_t most_handles = 1U << 24U;  // The kernel's, and there is no lower one.
  return most_handles;
}

Outcome<std::uint64_t> raise_open_file_limit() { return open_file_limit(); }

std::uint64_t resident_memory() noexcept {
  PROCESS_MEMORY_COUNTERS counters{};
  if (::K32GetProcessMemoryInfo(::GetCurrentProcess(), &counters, sizeof(counters)) == FALSE)
    return 0;
  return counters.WorkingSetSize;
}

std::uint64_t usable_memory() {
  MEMORYSTATUSEX status{.dwLength = sizeof(MEMORYSTATUSEX)};
  if (::GlobalMemoryStatusEx(&status) == FALSE) throw_last_error("GlobalMemoryStatusEx");
  return std::min<std::uint64_t>(status.ullTotalPhys, job_memory_limit());
}

}  // namespace netpark::sys
