#include "sys/cgroup.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string_view>

namespace netpark::sys {
namespace {

bool lists_cpu(const std::string& names) { return (',' + names + ',').contains(",cpu,"); }

/// The process's group in the unified hierarchy, or else in the one that has the CPU controller.
std::optional<std::string> own_group(const std::string& root, bool unified) {
  std::ifstream groups(root + "/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    if (unified ? controllers.empty() : lists_cpu(controllers)) return path;
  }
  return std::nullopt;
}

/// No quota is `max` in one version and -1 in the other.
std::optional<unsigned> quota_in(const std::string& folder, bool unified) {
  double quota = 0;
  double period = 0;
  if (unified) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<unsigned>(std::min(std::ceil(quota / period), 1e6));
}

/// The mount table writes a space or a backslash as `\` and three octal digits.
std::string unescaped(std::string path) {
  for (auto at = path.find('\\'); at != std::string::npos; at = path.find('\\', at + 1)) {
    const std::string digits = path.substr(at + 1, 3);
    path.replace(at, 4, 1, static_cast<char>(std::strtol(digits.c_str(), nullptr, 8)));
  }
  return path;
}

/// A group that lies outside the process's cgroup namespace starts with `/..`.
bool is_within(const std::string& group, const std::string& top_group) {
  const std::string path = group + '/';
  return path.starts_with(top_group + '/') && !path.starts_with("/../");
}

struct Mount {
  std::string top_group;  // A container sees only part of the hierarchy.
  std::string folder;
  bool unified = false;
};

std::optional<Mount> parse_cpu_mount(const std::string& line) {
  std::istringstream fields(line);
  Mount mount;
  std::string skipped;
  fields >> skipped >> skipped >> skipped >> mount.top_group >> mount.folder;
  while (fields >> skipped && skipped != "-") {
  }
  std::string type;
  std::string options;
  fields >> type >> skipped >> options;
  mount.top_group = unescaped(mount.top_group);
  mount.folder = unescaped(mount.folder);
  mount.unified = type == "cgroup2";
  if (mount.top_group == "/") mount.top_group.clear();
  if (mount.unified || (type == "cgroup" && lists_cpu(options))) return mount;
  return std::nullopt;
}

}  // namespace

std::optional<unsigned> cgroup_cpu_limit(const std::string& root) {
  std::optional<unsigned> limit;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const auto mount = parse_cpu_mount(line);
    if (!mount) continue;
    const auto group = own_group(root, mount->unified);
    if (!group || !is_within(*group, mount->top_group)) continue;

    // A quota on any ancestor binds too.
    std::string folder = root + mount->folder;
    const std::size_t top = folder.size();
    for (folder += group->substr(mount->top_group.size()); folder.size() >= top;
         folder.resize(folder.rfind('/'))) {
      if (const auto quota = quota_in(folder, mount->unified)) {
        limit = std::min(*quota, limit.value_or(*quota));
      }
    }
  }
  return limit;
}

}  // namespace netpark::sys
