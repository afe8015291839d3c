// Starting and stopping runtimes, and reaching them from plain threads.

#include <netpark/runtime/runtime.hpp>

#include <atomic>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

#include <netpark/runtime/wait.hpp>

#include "support/runtime_helpers.hpp"

namespace netpark::testing_runtime {
namespace {

TEST(Run, CanBeCalledAgain) {
  for (int round = 0; round < 50; ++round) EXPECT_EQ(run(after(1us, round), {.workers = 2}), round);
}

TEST(Run, CancelsAndJoinsTheRemainingTasksAndThoseThatTheyStart) {
  bool cancelled = false;
  bool successor_was_cancelled = false;
  const auto leave_a_successor = [&]() -> Task<> {
    co_await note_cancellation(cancelled);
    go(note_cancellation(successor_was_cancelled));
  };
  run([&] { go_on(1, leave_a_successor); }, pinned(2));
  EXPECT_TRUE(cancelled);
  EXPECT_TRUE(successor_was_cancelled);
}

TEST(Run, JoinsTheRemainingTasksBeforeItRethrows) {
  bool cancelled = false;
  const auto fail = [&cancelled] {
    go(note_cancellation(cancelled));
    throw std::runtime_error("failed");
  };
  EXPECT_THROW(run(fail), std::runtime_error);
  EXPECT_TRUE(cancelled);
}

TEST(Run, CancelsTasksThatAreMovingBetweenWorkers) {
  constexpr int tasks = 50;
  for (int round = 0; round < 50; ++round) {
    std::atomic<int> ended{0};
    const auto wander = [&ended]() -> Task<> {
      while (co_await yield()) {
      }
      ++ended;
    };
    const auto start = [&wander] {
      for (int task = 0; task < tasks; ++task) go(wander);
      return sleep(200us);
    };
    ASSERT_TRUE(succeeded(run(start, {.workers = 3, .monitor = {.enabled = false}})));
    ASSERT_EQ(ended, tasks);
  }
}

TEST(Runtime, SeveralShareAProcessAndAwaitEachOthersJobs) {
  Runtime small({.workers = 1});
  Runtime large({.workers = 3});
  const auto ask_large = [&large]() -> Task<> {
    EXPECT_EQ(co_await large.go(worker_count), 3U);
    EXPECT_EQ(worker_count(), 1U);
  };
  wait(small.go(ask_large));
  EXPECT_TRUE(large.shutdown(patience));
  EXPECT_EQ(wait(small.go(after(1us, 7))), 7);
}

TEST(Runtime, ShutdownGivesTasksTheirGrace) {
  Runtime runtime({.workers = 2});
  auto job = runtime.go(sleep(20ms));
  EXPECT_TRUE(runtime.shutdown(std::chrono::hours::max()));
  EXPECT_TRUE(succeeded(wait(job)));
}

TEST(Runtime, ShutdownCancelsWhatOutlastsTheGrace) {
  Runtime runtime({.workers = 2});
  auto job = runtime.go(sleep({}));
  const Stopwatch stopwatch;
  EXPECT_FALSE(runtime.shutdown(10ms));
  EXPECT_GE(stopwatch.elapsed(), 10ms);
  EXPECT_TRUE(failed_with(Errc::cancelled, wait(job)));
}

TEST(Runtime, ShutdownIsGracefulOnceEveryTaskHasBeenAwaited) {
  for (int round = 0; round < 200; ++round) {
    Runtime runtime(pinned(1));
    EXPECT_EQ(wait(runtime.go(after(50us, 7))), 7);
    ASSERT_TRUE(runtime.shutdown()) << "in round " << round;
  }
}

TEST(Runtime, TheValueOfADetachedTaskMayStartAnotherAsItIsDestroyedDuringShutdown) {
  for (int round = 0; round < 100; ++round) {
    bool cleaned_up = false;
    const auto clean_up = [](bool* done) { go([done] { *done = true; }); };
    using Resource = std::unique_ptr<bool, decltype(clean_up)>;
    Runtime runtime(pinned(2));
    runtime.go(after(1h, Resource(&cleaned_up)));
    runtime.shutdown();
    ASSERT_TRUE(cleaned_up);
  }
}

TEST(Runtime, RefusesToBeShutDownByItsOwnTask) {
  Runtime runtime({.workers = 1});
  EXPECT_THROW(wait(runtime.go([&runtime] { runtime.shutdown(); })), std::logic_error);
}

TEST(Runtime, AfterShutdownRefusesATaskAndDestroysIt) {
  Runtime runtime({.workers = 1});
  EXPECT_TRUE(runtime.shutdown());
  const auto runs = std::make_shared<int>(0);
  EXPECT_THROW(runtime.go([runs] { ++*runs; }), std::logic_error);
  EXPECT_EQ(*runs, 0);
  EXPECT_EQ(runs.use_count(), 1);
}

TEST(Runtime, ATaskThatRacesWithShutdownIsRefusedOrRuns) {
  for (int round = 0; round < 100; ++round) {
    std::atomic<int> accepted{0};
    std::atomic<int> ran{0};
    Runtime runtime({.workers = 2});
    const auto start_tasks = [&] {
      for (int task = 0; task < 200; ++task, ++accepted) {
        try {
          runtime.go([&ran] { ++ran; });
        } catch (const std::logic_error&) {
          return;
        }
      }
    };
    {
      const std::jthread first(start_tasks);
      const std::jthread second(start_tasks);
      EXPECT_TRUE(eventually([&] { return accepted > round; }));
      runtime.shutdown();
    }
    ASSERT_EQ(ran, accepted);
  }
}

TEST(Runtime, AJobOutlivesIt) {
  Job<int> job = Runtime({.workers = 1}).go(after(1h, 7));
  const Runtime successor({.workers = 1});  // It reuses the memory of the first.
  EXPECT_TRUE(job.done());
  job.cancel();
  EXPECT_EQ(wait(job), 7);
}

TEST(Wait, RunsATaskOnTheCallingThread) {
  const auto thread_after_sleep = []() -> Task<std::thread::id> {
    EXPECT_TRUE(succeeded(co_await sleep(100us)));
    co_return std::this_thread::get_id();
  };
  EXPECT_EQ(wait(thread_after_sleep()), std::this_thread::get_id());
}

TEST(Wait, TimesOutAndCanBeCalledAgain) {
  Runtime runtime({.workers = 1});
  EXPECT_TRUE(failed_with(Errc::timeout, wait(with_timeout(1ms, sleep({})))));
  EXPECT_TRUE(failed_with(Errc::timeout, wait(with_timeout(1ms, runtime.go(after(1h, 7))))));
  EXPECT_TRUE(gave(7, wait(with_timeout(1h, after(1us, 7)))));
}

TEST(Wait, RefusesToBlockAWorker) {
  EXPECT_THROW((void)run([] { return wait(sleep(1ms)); }), std::logic_error);
}

TEST(Wait, ServesManyShortLivedThreads) {
  Runtime runtime({.workers = 2});
  for (int round = 0; round < 25; ++round) {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&runtime] {
        for (int call = 0; call < 20; ++call) EXPECT_EQ(wait(runtime.go(after(1us, call))), call);
      });
    }
  }
}

}  // namespace
}  // namespace netpark::testing_runtime
