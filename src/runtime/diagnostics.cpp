#include <netpark/runtime/diagnostics.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include <netpark/base/buffer_pool.hpp>
#include <netpark/runtime/runtime.hpp>

#include "base/pool.hpp"
#include "runtime/describe.hpp"
#include "runtime/scheduler.hpp"

namespace netpark {
namespace {

using namespace std::chrono_literals;
using detail::Scheduler;
using detail::TaskRecord;

Stats process_stats() {
  return {.object_pool_bytes = detail::pool::object_bytes_held(),
          .buffer_pool_bytes = buffer_pool_stats().bytes_held};
}

struct TaskGroup {
  detail::Origin origin;
  const char* waits_for = nullptr;  // Null for tasks that are running, or about to.
  std::size_t count = 0;
  Clock::duration shortest = Clock::duration::max();
  Clock::duration longest = Clock::duration::zero();
};

/// Sorts tasks into groups. It is called under each task's lock, so it compares no strings.
class Census {
 public:
  void add(const TaskRecord& task, Clock::time_point now) {
    const char* waits_for = task.wait != nullptr ? name_of(task.wait->waits_for()) : nullptr;
    TaskGroup& group = groups_[{key_of(task.origin.function), key_of(task.origin.started_at),
                                reinterpret_cast<std::uintptr_t>(waits_for)}];
    const auto waited = task.wait != nullptr && task.waiting_since < now ? now - task.waiting_since
                                                                         : Clock::duration::zero();
    group = {task.origin, waits_for, group.count + 1, std::min(group.shortest, waited),
             std::max(group.longest, waited)};
  }

  [[nodiscard]] std::vector<TaskGroup> largest_first() const {
    std::vector<TaskGroup> groups;
    groups.reserve(groups_.size());
    for (const auto& [key, group] : groups_) groups.push_back(group);
    std::ranges::sort(groups, std::greater(), &TaskGroup::count);
    return groups;
  }

 private:
  using LocationKey = std::pair<std::uintptr_t, std::uint_least32_t>;

  static LocationKey key_of(std::source_location location) {
    return {reinterpret_cast<std::uintptr_t>(location.function_name()), location.line()};
  }

  std::map<std::tuple<LocationKey, LocationKey, std::uintptr_t>, TaskGroup> groups_;
};

std::string to_text(Clock::duration span) {
  if (span < 10s) return std::to_string(span / 1ms) + " ms";
  if (span < 10min) return std::to_string(span / 1s) + " s";
  return std::to_string(span / 1min) + " min";
}

std::string count_of_tasks(std::size_t count) {
  return std::to_string(count) + (count == 1 ? " task" : " tasks");
}

std::string to_text(const TaskGroup& group) {
  std::string text = count_of_tasks(group.count);
  if (group.waits_for == nullptr) {
    text += " running or ready to run";
  } else {
    const std::string shortest = to_text(group.shortest);
    const std::string longest = to_text(group.longest);
    text.append(" waiting in ").append(group.waits_for).append(" for ").append(shortest);
    if (longest != shortest) text += " to " + longest;
  }
  return text + "\n    " + describe(group.origin) + '\n';
}

}  // namespace

Stats stats() {
  Stats sum = process_stats();
  Scheduler::for_each([&sum](const Scheduler& scheduler) { scheduler.add_stats_to(sum); });
  return sum;
}

Stats Runtime::stats() const {
  Stats own = process_stats();
  scheduler_->add_stats_to(own);
  return own;
}

std::string dump_tasks() {
  Census census;
  Scheduler::for_each([&census](const Scheduler& scheduler) {
    const auto* virtual_now = scheduler.virtual_now();
    const auto now =
        virtual_now != nullptr ? virtual_now->load() : std::chrono::steady_clock::now();
    for (const auto& worker : scheduler.workers()) {
      worker->home().for_each_task([&](const TaskRecord& task) { census.add(task, now); });
    }
  });

  std::size_t total = 0;
  std::string lines;
  for (const TaskGroup& group : census.largest_first()) {
    total += group.count;
    lines += to_text(group);
  }
  return count_of_tasks(total) + " in all\n" + lines;
}

}  // namespace netpark
