#include <linux/membarrier.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string_view>
#include <utility>

#include "sys/cgroup.hpp"
#include "sys/posix.hpp"
#include "sys/process.hpp"

namespace netpark::sys {
namespace {

/// Room for 8,192 CPUs, the most that the kernel can be built for.
using CpuSets = std::array<cpu_set_t, 8>;

bool membarrier(int command) { return ::syscall(SYS_membarrier, command, 0, 0) == 0; }

}  // namespace

std::vector<unsigned> allowed_cpus() {
  CpuSets sets{};
  std::vector<unsigned> cpus;
  if (::sched_getaffinity(0, sizeof(sets), sets.data()) != 0) return cpus;
  for (unsigned cpu = 0; cpu < sets.size() * CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof(sets), sets.data())) cpus.push_back(cpu);
  }
  return cpus;
}

unsigned usable_cpu_count() {
  const unsigned allowed = std::max(1U, static_cast<unsigned>(allowed_cpus().size()));
  return std::min(allowed, cgroup_cpu_limit("").value_or(allowed));
}

Outcome<void> run_only_on(const std::vector<unsigned>& cpus) {
  CpuSets sets{};
  for (const unsigned cpu : cpus) CPU_SET_S(cpu, sizeof(sets), sets.data());
  if (::sched_setaffinity(0, sizeof(sets), sets.data()) != 0) return last_error();
  return {};
}

void name_this_thread(const std::string& name) { ::prctl(PR_SET_NAME, name.c_str()); }

void make_this_thread_punctual() { ::prctl(PR_SET_TIMERSLACK, 1000UL); }

ThreadId this_thread_id() { return ThreadId{::syscall(SYS_gettid)}; }

void set_time_slice(std::chrono::nanoseconds slice) {
  // The kernel's `sched_attr`, which older C libraries do not declare.
  struct {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t runtime, deadline, period;
  } attributes{};
  if (::syscall(SYS_sched_getattr, 0, &attributes, sizeof(attributes), 0) != 0) return;
  if (attributes.policy != SCHED_OTHER) return;
  attributes.runtime = static_cast<std::uint64_t>(slice.count());
  ::syscall(SYS_sched_setattr, 0, &attributes, 0);
}

bool is_blocked(ThreadId thread) {
  std::string line;
  std::ifstream status("/proc/self/task/" + std::to_string(std::to_underlying(thread)) + "/stat");
  std::getline(status, line);
  // The state follows the name, which is in brackets and may contain any.
  const std::string_view rest = std::string_view(line).substr(line.rfind(')') + 1);
  return rest.starts_with(" S") || rest.starts_with(" D");
}

bool can_fence_all_threads() {
  static const bool registered = membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
  return registered;
}

void fence_all_threads() {
  while (!membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) {
    if (errno == ENOMEM) continue;
    std::perror("netpark: membarrier was allowed at start-up and is now refused");
    std::abort();
  }
}

Outcome<std::uint64_t> raise_open_file_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return last_error();
  limit.rlim_cur = limit.rlim_max;
  if (::setrlimit(RLIMIT_NOFILE, &limit) != 0) return last_error();
  return limit.rlim_cur;
}

}  // namespace netpark::sys
