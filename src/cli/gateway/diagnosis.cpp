#include "gateway/diagnosis.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <ostream>
#include <utility>

#include <netpark/gateway/settings.hpp>

#include "quantities.hpp"

namespace netpark::cli {
namespace {

/// The gateway's 1 KiB, and the kernel's 4.25 KiB for a socket.
constexpr std::uint64_t bytes_per_connection = 5376;
/// Linux's own default, which takes a crowd that reconnects.
constexpr std::uint64_t ample_backlog = 4096;

struct Need {
  std::string subject;
  Readings::Reading present;
  std::uint64_t needed;
  std::string fix;
  /// What a shortfall does, if it does not stop the gateway outright.
  std::string hindrance;
};

Finding judge(const Need& need) {
  if (!need.present) return {need.subject, Verdict::unknown, "this system does not report it"};
  const std::string facts =
      "has " + format_count(*need.present) + ", needs " + format_count(need.needed);
  if (*need.present >= need.needed) return {need.subject, Verdict::enough, facts};
  if (need.hindrance.empty()) return {need.subject, Verdict::stops, facts, need.fix};
  return {need.subject, Verdict::hinders, facts + ": " + need.hindrance, need.fix};
}

std::string sysctl_command(const std::string& name, const std::string& value) {
  return "sudo sysctl -w " + name + '=' + value;
}

Need kernel_need(const std::string& name, Readings::Reading present, std::uint64_t needed,
                 std::string hindrance = {}) {
  return {name.substr(name.rfind('.') + 1), present, needed,
          sysctl_command(name, std::to_string(needed)), std::move(hindrance)};
}

Need open_files_need(const Readings& readings, std::uint64_t files) {
  const std::string count = std::to_string(files);
  return {"open files", readings.open_files, files,
          "sudo prlimit --pid $$ --nofile=" + count + " in this shell, LimitNOFILE=" + count +
              " for systemd, or --ulimit nofile=" + count + " for Docker"};
}

/// A server takes all of its connections on one port. Only those who dial it use up ports.
Need ports_need(const Readings& readings, std::uint64_t connections) {
  constexpr std::uint64_t widest_range = 65535 - 1024 + 1;
  Readings::Reading ports;
  if (readings.first_port && readings.last_port) {
    ports = *readings.last_port - *readings.first_port + 1;
  }
  return {"local ports", ports, connections,
          connections <= widest_range
              ? sysctl_command("net.ipv4.ip_local_port_range", "'1024 65535'")
              : "let it dial from several addresses, or listen on a Unix socket",
          "this limits only a proxy or a load generator on this machine"};
}

/// An idle socket has no buffer, but a message to everyone takes a page in each.
Need tcp_memory_need(const Readings& readings, std::uint64_t connections) {
  const std::string thresholds = '\'' + std::to_string(connections * 3 / 4) + ' ' +
                                 std::to_string(connections) + ' ' +
                                 std::to_string(connections * 3 / 2) + '\'';
  return {"TCP memory, pages", readings.tcp_pressure_pages, connections,
          sysctl_command("net.ipv4.tcp_mem", thresholds), "a message to everyone would be slowed"};
}

Finding judge_conntrack(const Readings& readings, std::uint64_t connections) {
  // The table stays empty until a rule of the firewall asks for tracking.
  const std::uint64_t in_use = readings.conntrack_in_use.value_or(0);
  if (in_use == 0) return {"nf_conntrack_max", Verdict::enough, "no connections are tracked here"};
  return judge(
      kernel_need("net.netfilter.nf_conntrack_max", readings.conntrack_max, in_use + connections));
}

Need memory_need(const Readings& readings, std::uint64_t connections) {
  constexpr std::uint64_t mebibyte = 1 << 20;
  Readings::Reading available;
  if (readings.available_memory) available = *readings.available_memory / mebibyte;
  return {"memory, MiB", available, (connections * bytes_per_connection + mebibyte - 1) / mebibyte,
          "add memory, or share the clients among several nodes with --nats"};
}

}  // namespace

std::vector<Finding> diagnose(const Readings& readings, std::uint64_t connections) {
  const std::uint64_t files = connections + gateway::spare_files;
  return {
      // It comes first, since it caps the next.
      judge(kernel_need("fs.nr_open", readings.nr_open, files)),
      judge(open_files_need(readings, files)),
      judge(
          kernel_need("fs.file-max", readings.file_max, readings.files_in_use.value_or(0) + files)),
      judge(kernel_need("fs.epoll.max_user_watches", readings.epoll_watches, files)),
      judge(kernel_need("net.core.somaxconn", readings.backlog,
                        std::min(connections, ample_backlog),
                        "clients that connect at once would overflow the backlog, and retry")),
      judge(ports_need(readings, connections)),
      judge(tcp_memory_need(readings, connections)),
      judge_conntrack(readings, connections),
      judge(memory_need(readings, connections)),
  };
}

std::ostream& operator<<(std::ostream& out, const Finding& finding) {
  constexpr std::array labels = {"ok", "?", "warn", "STOP"};
  out << std::left << std::setw(6) << labels.at(std::to_underlying(finding.verdict))
      << std::setw(19) << finding.subject << finding.facts << '\n';
  if (!finding.fix.empty()) out << "      fix: " << finding.fix << '\n';
  return out;
}

}  // namespace netpark::cli
