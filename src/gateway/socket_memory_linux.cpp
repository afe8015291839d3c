#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "gateway/socket_memory.hpp"

namespace netpark::gateway {
namespace {

/// The line reads `TCP: inuse 1 orphan 0 tw 0 alloc 1 mem 197`, and covers IPv6 too.
std::optional<std::uint64_t> tcp_pages_in_use() {
  std::ifstream figures("/proc/net/sockstat");
  std::string word;
  while (figures >> word && word != "TCP:") {
  }
  for (std::int64_t value = 0; figures >> word >> value;) {
    // Each CPU reports in batches, so the count may dip below 0.
    if (word == "mem") return static_cast<std::uint64_t>(std::max<std::int64_t>(value, 0));
  }
  return std::nullopt;
}

/// 0 in a network namespace that hides the setting.
std::uint64_t tcp_pages_at_pressure() {
  std::uint64_t relief = 0;
  std::uint64_t pressure = 0;
  std::ifstream("/proc/sys/net/ipv4/tcp_mem") >> relief >> pressure;
  return pressure;
}

}  // namespace

std::optional<SocketMemory> socket_memory() {
  const std::optional<std::uint64_t> used = tcp_pages_in_use();
  if (!used) return std::nullopt;
  const auto page = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  // The kernel's default is a sixteenth of the machine's memory.
  const std::uint64_t default_pressure = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) / 16;
  const std::uint64_t pressure = tcp_pages_at_pressure();
  return SocketMemory{.used = *used * page,
                      .pressure = (pressure != 0 ? pressure : default_pressure) * page};
}

}  // namespace netpark::gateway
