#include <cstddef>
#include <thread>
#include <vector>

#include <netpark/base/buffer.hpp>
#include <netpark/base/buffer_pool.hpp>

#include "support/runtime_helpers.hpp"

namespace netpark::testing_runtime {
namespace {

TEST(Idle, ARuntimeWithOnlyWaitingTasksStopsPolling) {
  Runtime runtime({.workers = 2, .busy_poll = 100us});
  runtime.go(sleep(1h));
  runtime.go(sleep({}));
  EXPECT_TRUE(eventually([&runtime] {
    const auto before = runtime.stats().polls;
    std::this_thread::sleep_for(300ms);
    return before == runtime.stats().polls;
  }));
}

Task<std::size_t> hold_a_burst_of_buffers() {
  std::vector<Buffer> burst(512);
  for (Buffer& buffer : burst) buffer = Buffer(60'000);
  co_return buffer_pool_stats().bytes_held;
}

TEST(Idle, ARuntimeGivesBackWhatABurstTook) {
  Runtime runtime({.workers = 2});
  const std::size_t peak = wait(runtime.go(hold_a_burst_of_buffers()));
  EXPECT_TRUE(eventually([peak] { return buffer_pool_stats().bytes_held < peak / 4; }));
}

}  // namespace
}  // namespace netpark::testing_runtime
