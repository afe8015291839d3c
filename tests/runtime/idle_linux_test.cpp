#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include "support/runtime_helpers.hpp"

namespace netpark::testing_runtime {
namespace {

/// Counts only netpark's threads, since a sanitizer has restless ones of its own.
std::uint64_t context_switches() {
  std::uint64_t total = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream status(thread.path() / "status");
    std::string line;
    if (!std::getline(status, line) || !line.contains("netpark-")) continue;
    while (std::getline(status, line)) {
      if (line.contains("ctxt_switches:")) total += std::stoull(line.substr(line.find(':') + 1));
    }
  }
  return total;
}

TEST(Idle, NoThreadOfARuntimeWithOnlyWaitingTasksWakesUp) {
  Runtime runtime({.workers = 2, .busy_poll = 100us});
  runtime.go(sleep(1h));
  wait(runtime.go([] { std::this_thread::sleep_for(10ms); }));  // It puts the monitor on alert.
  EXPECT_TRUE(eventually([] {
    const auto before = context_switches();
    std::this_thread::sleep_for(300ms);
    return before == context_switches();
  }));
  EXPECT_GT(context_switches(), 0U);
}

}  // namespace
}  // namespace netpark::testing_runtime
