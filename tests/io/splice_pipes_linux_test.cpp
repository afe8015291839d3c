// The limit on the kernel pipes that copies share, from just below it to just above.

#include "io/splice_pipes.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cstddef>
#include <filesystem>
#include <iterator>
#include <list>
#include <string>

#include <gtest/gtest.h>

#include <netpark/io/copy.hpp>

#include "support/io_harness.hpp"
#include "sys/posix.hpp"

namespace netpark::test {
namespace {

using detail::SplicePipes;

class SplicePipeLimit : public testing::Test {
 protected:
  /// Linux counts pipes by user, and allows too few for two of these tests at once.
  SplicePipeLimit() { EXPECT_EQ(::flock(sys::number_of(program_.get()), LOCK_EX), 0); }

  /// Stands for copies whose readers have stalled, so that each keeps its pipe.
  void hold(std::size_t count) {
    while (holders.size() < count) ASSERT_TRUE(holders.emplace_back().borrow());
  }

  std::list<SplicePipes> holders;

 private:
  sys::OwnedHandle program_{sys::Handle{::open("/proc/self/exe", O_RDONLY | O_CLOEXEC)}};
};

TEST_F(SplicePipeLimit, TheLastPipeIsLentAndOneMoreOnlyOnceThereIsRoom) {
  hold(128);
  SplicePipes extra;
  EXPECT_FALSE(extra.borrow());
  holders.front().give_back();
  EXPECT_TRUE(extra.borrow());
  EXPECT_FALSE(holders.front().borrow());
  holders.pop_back();
  EXPECT_TRUE(holders.front().borrow());
}

// Past 64 MiB, Linux would shrink every new pipe of the same user, in any process.
TEST_F(SplicePipeLimit, AFullPoolComesTo50MiB) {
  hold(SplicePipes::most_pipes);
  std::size_t bytes = 0;
  for (const SplicePipes& holder : holders) bytes += holder.borrowed().capacity;
  EXPECT_EQ(bytes, std::size_t{50} << 20);
}

TEST_F(SplicePipeLimit, ACopyOpensAPipeJustBelowItAndNoneAtIt) {
  const auto open_descriptors = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  IoRuntime runtime({.workers = 1});
  const std::string flood = noise(flood_size);
  for (const std::size_t held : {SplicePipes::most_pipes - 1, SplicePipes::most_pipes}) {
    hold(held);
    const ConnPair in = runtime.await(tcp_pair());
    const ConnPair out = runtime.await(tcp_pair());
    const auto before = open_descriptors();
    auto copying = runtime.go(copy(in.far, out.near));
    auto writing = runtime.go(in.near.write(flood));
    EXPECT_TRUE(runtime.await(read_exactly(out.far, flood.size())) == flood);
    must(wait(writing));
    const int new_pipe_ends = held < SplicePipes::most_pipes ? 2 : 0;
    EXPECT_TRUE(eventually([&] { return open_descriptors() == before + new_pipe_ends; })) << held;
    must(in.near.close_write());
    EXPECT_EQ(must(wait(copying)), flood.size());
    for (const Conn& conn : {in.near, in.far, out.near, out.far}) conn.abort();
  }
}

}  // namespace
}  // namespace netpark::test
