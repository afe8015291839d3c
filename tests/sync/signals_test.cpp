#include <netpark/sync/signals.hpp>

#include <atomic>
#include <csignal>
#include <system_error>

#include "support/runtime_helpers.hpp"

namespace netpark::testing_runtime {
namespace {

/// Gives the process a handler of its own for SIGUSR1, as a host program might have.
class SignalsTest : public ::testing::Test {
 protected:
  SignalsTest() { handled_by_host = 0; }
  ~SignalsTest() override { std::signal(SIGUSR1, original_); }

  static Result<int> next(const Signals& signals) {
    return wait(with_timeout(patience, signals.receive()));
  }

  static inline std::atomic<int> handled_by_host{0};

 private:
  void (*original_)(int) = std::signal(SIGUSR1, [](int /*signal*/) { ++handled_by_host; });
};

TEST_F(SignalsTest, WakeAWaitingTask) {
  const Signals signals{SIGUSR1};
  Runtime runtime(pinned(1));
  auto waiter = runtime.go(with_timeout(patience, signals.receive()));
  runtime.go([] { std::raise(SIGUSR1); });
  EXPECT_TRUE(gave(SIGUSR1, wait(waiter)));
  EXPECT_EQ(handled_by_host, 0);
}

TEST_F(SignalsTest, AreKeptForEveryoneWhoNamedThemAndNobodyElse) {
  const Signals both{SIGUSR1, SIGUSR2, SIGUSR1};
  const Signals one{SIGUSR2};
  std::raise(SIGUSR1);
  std::raise(SIGUSR2);
  EXPECT_TRUE(gave(SIGUSR2, next(one)));
  EXPECT_TRUE(gave(SIGUSR1, next(both)));
  EXPECT_TRUE(gave(SIGUSR2, next(both)));
  EXPECT_TRUE(failed_with(Errc::timeout, wait(with_timeout(1ms, both.receive()))));
}

TEST_F(SignalsTest, TheLastToGoPutsTheFormerHandlerBack) {
  {
    const Signals last{SIGUSR1};
    {
      const Signals first{SIGUSR1};
    }
    std::raise(SIGUSR1);
    EXPECT_TRUE(gave(SIGUSR1, next(last)));
  }
  std::raise(SIGUSR1);
  EXPECT_EQ(handled_by_host, 1);
}

TEST_F(SignalsTest, OneThatCannotBeCaughtThrowsAndChangesNoHandler) {
  EXPECT_THROW((Signals{SIGUSR1, SIGSTOP}), std::system_error);
  EXPECT_THROW((Signals{-1}), std::system_error);
  EXPECT_THROW((Signals{SIGUSR1, 100'000}), std::system_error);
  std::raise(SIGUSR1);
  EXPECT_EQ(handled_by_host, 1);
}

}  // namespace
}  // namespace netpark::testing_runtime
