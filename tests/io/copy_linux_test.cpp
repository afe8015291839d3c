// What is particular to splice and sendfile.

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <csignal>
#include <cstddef>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include <gtest/gtest.h>

#include <netpark/io/copy.hpp>

#include "io/splice_pipes.hpp"
#include "support/io_harness.hpp"
#include "support/scratch_folder.hpp"
#include "sys/file.hpp"

namespace netpark::test {
namespace {

using detail::SplicePipes;

std::size_t count_pipe_ends() {
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code gone;
    if (!std::filesystem::read_symlink(entry, gone).native().starts_with("pipe:")) continue;
    // A sanitizer opens pipes of its own for a moment, and without this flag.
    if (::fcntl(std::stoi(entry.path().filename()), F_GETFD) == FD_CLOEXEC) ++count;
  }
  return count;
}

class Splice : public testing::Test {
 protected:
  /// `in.near` writes, and `out.far` reads.
  struct Proxied {
    ConnPair in;
    ConnPair out;
    Job<Result<std::uint64_t>> copying;
  };

  Proxied start_copy() {
    const ConnPair in = runtime.await(tcp_pair());
    const ConnPair out = runtime.await(tcp_pair());
    return {in, out, runtime.go(copy(in.far, out.near))};
  }

  void expect_carried(const Proxied& proxied, std::string_view bytes) {
    auto writing = runtime.go(proxied.in.near.write(bytes));
    EXPECT_TRUE(runtime.await(read_exactly(proxied.out.far, bytes.size())) == bytes);
    must(wait(writing));
  }

  static std::uint64_t finish(Proxied& proxied) {
    must(proxied.in.near.close_write());
    return must(wait(proxied.copying));
  }

  [[nodiscard]] std::size_t pipes() const { return (count_pipe_ends() - ends_at_start) / 2; }

  const std::string flood = noise(flood_size);
  IoRuntime runtime{{.workers = 1}};
  const std::size_t ends_at_start = count_pipe_ends();
};

TEST_F(Splice, OnlyALargeStreamTakesAPipeAndIdleOnesShareIt) {
  std::vector<Proxied> copies;
  for (int count = 0; count < 4; ++count) {
    copies.push_back(start_copy());
    expect_carried(copies.back(), "small");
  }
  EXPECT_EQ(pipes(), 0U);
  for (const Proxied& proxied : copies) expect_carried(proxied, flood);
  EXPECT_EQ(pipes(), 1U);
  for (Proxied& proxied : copies) EXPECT_EQ(finish(proxied), flood.size() + 5);
  EXPECT_EQ(pipes(), 0U);
}

TEST_F(Splice, BytesThatAFailedCopyLeftInItsPipeReachNobodyElse) {
  Proxied healthy = start_copy();
  expect_carried(healthy, flood);
  Proxied failing = start_copy();
  expect_carried(failing, flood);
  auto writing = runtime.park(failing.in.near.write(flood));
  must(wait(failing.out.far.readable()));
  failing.out.far.abort();
  EXPECT_FALSE(wait(failing.copying));
  writing.cancel();
  (void)wait(writing);

  expect_carried(healthy, noise(flood_size, 2));
  EXPECT_EQ(finish(healthy), 2 * flood_size);
}

TEST_F(Splice, OrdinaryBytesPassUrgentDataWithNoMoreTraffic) {
  for (const bool ends_at_once : {false, true}) {
    Proxied proxied = start_copy();
    expect_carried(proxied, flood);
    const Conn& sender = proxied.in.near;
    runtime.await([&]() -> Task<> {
      // The one worker is here, so the copy finds all of it at once.
      const auto socket = static_cast<int>(sender.native_handle());
      EXPECT_EQ(::send(socket, "!", 1, MSG_OOB), 1);
      EXPECT_EQ(::send(socket, "after", 5, 0), 5);
      if (ends_at_once) must(sender.close_write());
      co_return;
    });
    EXPECT_EQ(runtime.await(read_exactly(proxied.out.far, 5)), "after");
    EXPECT_EQ(finish(proxied), flood.size() + 5);
  }
}

TEST_F(Splice, ACopyGoesOnWithoutDescriptors) {
  Proxied proxied = start_copy();
  // Under UBSan, the first check of each type needs a pipe of its own.
  expect_carried(proxied, flood);
  SplicePipes other;
  ASSERT_TRUE(other.borrow());

  rlimit former{};
  ASSERT_EQ(::getrlimit(RLIMIT_NOFILE, &former), 0);
  const rlimit lowered{.rlim_cur = 16, .rlim_max = former.rlim_max};
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &lowered), 0);
  std::vector<sys::SplicePipe> taken;
  while (auto pipe = sys::open_splice_pipe(4096)) taken.push_back(std::move(*pipe));
  expect_carried(proxied, flood);
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &former), 0);
  EXPECT_EQ(finish(proxied), 2 * flood.size());
}

// A SIGPIPE that got through would end this process.
TEST_F(Splice, NeitherCallRaisesSigpipeOrTakesOneThatWasPending) {
  ScratchFolder folder;
  const sys::OpenFile file = sys::open_file(folder.put("file", "bytes")).value();
  const ConnPair pair = runtime.await(tcp_pair());
  const auto socket = static_cast<sys::Handle>(pair.near.native_handle());
  const sys::SplicePipe pipe = sys::open_splice_pipe(4096).value();
  ASSERT_EQ(sys::send_file(pipe.writer.get(), file.handle, 0, 5), 5U);
  must(pair.near.close_write());
  const auto expect_broken_pipe = [&] {
    EXPECT_EQ(sys::send_file(socket, file.handle, 0, 5).error(), std::errc::broken_pipe);
    EXPECT_EQ(sys::splice_out(pipe, socket, 5).error(), std::errc::broken_pipe);
  };
  expect_broken_pipe();

  sigset_t sigpipe;
  sigset_t former;
  sigemptyset(&sigpipe);
  sigaddset(&sigpipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &sigpipe, &former);
  EXPECT_EQ(sigismember(&former, SIGPIPE), 0);
  ::pthread_kill(::pthread_self(), SIGPIPE);
  expect_broken_pipe();
  const timespec at_once{};
  EXPECT_EQ(::sigtimedwait(&sigpipe, nullptr, &at_once), SIGPIPE);
  ::pthread_sigmask(SIG_SETMASK, &former, nullptr);
}

}  // namespace
}  // namespace netpark::test
