#include <gtest/gtest.h>

#include <future>
#include <thread>

#include "support/io_harness.hpp"
#include "sys/process.hpp"

namespace netpark::sys {
namespace {

TEST(Threads, OneThatSleepsIsBlockedAndOneThatRunsIsNot) {
  std::promise<ThreadId> started;
  std::future<ThreadId> its_id = started.get_future();
  std::promise<void> may_end;
  const std::jthread sleeper([&started, end = may_end.get_future()] {
    started.set_value(this_thread_id());
    end.wait();
  });
  const ThreadId id = its_id.get();
  EXPECT_TRUE(test::eventually([id] { return is_blocked(id); }));
  EXPECT_FALSE(is_blocked(this_thread_id()));
  may_end.set_value();
}

TEST(Threads, NoMoreCpusAreUsableThanAreAllowed) {
  EXPECT_GE(usable_cpu_count(), 1U);
  EXPECT_LE(usable_cpu_count(), allowed_cpus().size());
}

}  // namespace
}  // namespace netpark::sys
