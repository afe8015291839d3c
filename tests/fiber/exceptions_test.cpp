#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <exception>
#include <stdexcept>
#include <string>

#include <netpark/fiber.hpp>

namespace netpark {
namespace {

using namespace std::chrono_literals;

/// The virtual clock puts the fibers on one thread, and fixes their order.
template <class Body>
void simulate(Body body) {
  run(fiber(body), {.virtual_clock = true});
}

void pause(std::chrono::seconds span) { EXPECT_TRUE(wait(sleep(span))); }

std::string rethrow_after_waiting_in_handler(const std::string& text, std::chrono::seconds span) {
  try {
    try {
      throw std::runtime_error(text);
    } catch (...) {
      pause(span);
      throw;
    }
  } catch (const std::runtime_error& thrown) {
    pause(span);
    return thrown.what();
  }
}

/// Waits in its destructor, and then notes how many exceptions are in flight.
struct Lingerer {
  ~Lingerer() {
    pause(span);
    in_flight = std::uncaught_exceptions();
  }

  std::chrono::seconds span;
  int& in_flight;
};

int unwind_slowly(std::chrono::seconds span) {
  int in_flight = -1;
  try {
    const Lingerer lingerer{span, in_flight};
    throw std::runtime_error("unwinding");
  } catch (const std::runtime_error&) {
    return in_flight;
  }
}

bool sees_no_exception() { return std::uncaught_exceptions() == 0 && !std::current_exception(); }

TEST(FiberExceptions, TravelToWhoeverAwaits) {
  const auto fail = [] {
    pause(0s);
    throw std::runtime_error("from the fiber");
  };
  EXPECT_THAT([&] { wait(go_fiber(fail)); },
              testing::ThrowsMessage<std::runtime_error>("from the fiber"));
}

TEST(FiberExceptions, ComeOutOfWait) {
  const auto fail = []() -> Task<> {
    (void)co_await sleep(1s);
    throw std::out_of_range("from the task");
  };
  simulate([&] { EXPECT_THROW(wait(fail()), std::out_of_range); });
}

TEST(FiberExceptions, HandlersThatOverlapEachKeepTheirOwn) {
  simulate([] {
    auto early = go_fiber(rethrow_after_waiting_in_handler, "early", 2s);
    auto late = go_fiber(rethrow_after_waiting_in_handler, "late", 3s);
    EXPECT_EQ(wait(early), "early");
    EXPECT_EQ(wait(late), "late");
  });
}

TEST(FiberExceptions, UnwindingsThatOverlapEachCountTheirOwn) {
  simulate([] {
    auto early = go_fiber(unwind_slowly, 2s);
    auto late = go_fiber(unwind_slowly, 3s);
    EXPECT_EQ(wait(early), 1);
    EXPECT_EQ(wait(late), 1);
  });
}

TEST(FiberExceptions, AreHiddenFromOtherFibersAndFromCoroutines) {
  simulate([] {
    go_fiber(rethrow_after_waiting_in_handler, "handled", 2s);
    auto unwinding = go_fiber(unwind_slowly, 5s);
    pause(1s);
    EXPECT_TRUE(sees_no_exception());
    EXPECT_TRUE(wait(go(sees_no_exception)));
    EXPECT_TRUE(wait(go_fiber(sees_no_exception)));
    EXPECT_EQ(wait(unwinding), 1);
  });
}

TEST(FiberExceptions, TheThreadKeepsTheOneThatItWasHandling) {
  try {
    throw std::out_of_range("of the thread");
  } catch (const std::out_of_range&) {
    const std::exception_ptr before = std::current_exception();
    simulate([] { EXPECT_TRUE(sees_no_exception()); });
    EXPECT_EQ(std::current_exception(), before);
  }
}

TEST(FiberExceptionsDeathTest, OneThatNobodyReceivesEndsTheProcess) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto abandon = [] {
    go_fiber([] { throw std::runtime_error("nobody is listening"); });
    pause(1s);
  };
  EXPECT_DEATH(simulate(abandon), "unhandled exception in .*nobody is listening");
}

}  // namespace
}  // namespace netpark
