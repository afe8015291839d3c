// A host that refuses system calls.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <string>
#include <vector>

#include <netpark/runtime/sleep.hpp>

#include "net/tcp_fixture.hpp"

namespace netpark::test {
namespace {

/// Makes one system call fail for good, in this thread and those that it starts, as Docker does.
void refuse(unsigned call, unsigned error) {
  std::array<sock_filter, 4> filter = {{
      {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
      {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, call},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | error},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
  }};
  const sock_fprog program{filter.size(), filter.data()};
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) != 0 ||
      ::prctl(PR_SET_SECCOMP, long{SECCOMP_MODE_FILTER}, &program) != 0) {
    throw std::system_error(errno, std::generic_category(), "seccomp");
  }
}

/// Several connections on one worker, so that it has calls to batch.
Task<std::string> report_on_traffic() {
  std::vector<Job<int>> clients(8);
  std::vector<ConnPair> pairs(clients.size());
  for (ConnPair& pair : pairs) pair = co_await tcp_pair();
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    go(echo(pairs[index].far));
    clients[index] = go(ping(pairs[index].near, 25, 10'000));
  }
  must(co_await sleep(5ms));
  int intact = 0;
  for (Job<int>& client : clients) intact += co_await client;
  co_return std::to_string(intact) + " intact, " + std::to_string(stats().batched_calls) +
      " batched, on " + poller_name() + '\n';
}

[[noreturn]] void serve_without(unsigned call, unsigned error) {
  refuse(call, error);
  std::fputs(run(report_on_traffic(), {.workers = 1}).c_str(), stderr);
  std::_Exit(0);
}

class Sandbox : public testing::Test {
 protected:
  // The child is a fresh program, free of the threads that earlier tests have left.
  Sandbox() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  const testing::ExitedWithCode cleanly{0};
};

TEST_F(Sandbox, ThatRefusesARingGetsPlainCalls) {
  const char* const report = "200 intact, 0 batched, on [a-z-]+\n";
  EXPECT_EXIT(serve_without(SYS_io_uring_setup, EPERM), cleanly, report);
  EXPECT_EXIT(serve_without(SYS_io_uring_setup, ENOMEM), cleanly, report);
}

TEST_F(Sandbox, ThatGivesARingButRefusesToEnterItGetsPlainCalls) {
  EXPECT_EXIT(serve_without(SYS_io_uring_enter, EPERM), cleanly, "200 intact, 0 batched");
}

TEST_F(Sandbox, ThatRefusesThePreciseWaitStillHasTimers) {
  EXPECT_EXIT(serve_without(SYS_epoll_pwait2, ENOSYS), cleanly, "200 intact");
}

}  // namespace
}  // namespace netpark::test
