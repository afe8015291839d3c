// Writes that go through the outbox: their order, their limit, and their fate at a close.

#include <array>
#include <map>
#include <string>
#include <vector>

#include <netpark/base/buffer_pool.hpp>

#include "io/conn_contract.hpp"

namespace netpark::test {
namespace {

TEST_P(ConnContract, QueuedAndDirectWritesKeepTheirOrderAndNeedNoFlush) {
  auto writing = runtime.go([this]() -> Task<> {
    must(co_await near.enqueue("a"));
    must(near.try_write("b"));
    must(co_await near.write("c"));
    const std::array<Bytes, 3> pieces = {"d", "", "e"};
    must(co_await near.enqueue(pieces));
    must(co_await near.enqueue(Buffer::copy_of(flood)));
    must(co_await near.write_frame(line_frames, "f"));
    must(co_await near.enqueue(""));
    must(near.try_write_frame(line_frames, "g", SIZE_MAX));
    must(near.close_write());
    EXPECT_EQ(cause_of(co_await near.enqueue("late")), std::errc::broken_pipe);
    EXPECT_EQ(cause_of(near.try_write("late")), std::errc::broken_pipe);
  });
  EXPECT_TRUE(runtime.await(read_to_end(far)) == "abcde" + flood + "f\ng\n");
  wait(writing);
}

TEST_P(ConnContract, WhatOneTurnQueuesArrivesTogether) {
  IoRuntime unwatched(
      {.workers = 1, .monitor = {.enabled = false}});  // No spare can send it early.
  unwatched.await([]() -> Task<> {
    const ConnPair pair = co_await connect();
    for (int line = 0; line < 20; ++line) must(co_await pair.near.write_frame(line_frames, "ab"));
    EXPECT_EQ(pair.near.queued_bytes(), 60U);
    EXPECT_EQ(must(co_await pair.far.read()).size(), 60U);
  });
}

TEST_P(ConnContract, AFullOutboxHoldsWritersBackAndTakesWholeMessagesOrNone) {
  must(wait(near.enqueue(flood)));
  EXPECT_GE(near.queued_bytes(), outbox_limit);
  EXPECT_EQ(cause_of(near.try_write("refused")), Errc::outbox_full);
  auto cancelled = runtime.park(near.enqueue("cancelled"));
  auto first = runtime.park(near.write_frame(line_frames, "first"));
  auto second = runtime.park(near.write_frame(line_frames, "second"));
  cancelled.cancel();
  EXPECT_EQ(cause_of(wait(cancelled)), Errc::cancelled);

  EXPECT_TRUE(runtime.await(read_exactly(far, flood.size() + 13)) == flood + "first\nsecond\n");
  must(wait(first));
  must(wait(second));
  must(wait(near.flush()));
  EXPECT_EQ(near.queued_bytes(), 0U);
}

TEST_P(ConnContract, AWriteDeadlineEndsCallsAndSparesWhatTheyQueued) {
  must(runtime.await(near.enqueue(flood)));
  auto waiting = runtime.park(near.enqueue("late"));
  near.set_write_deadline(0s);
  EXPECT_EQ(cause_of(wait(waiting)), Errc::timeout);
  EXPECT_EQ(cause_of(near.try_write("late", SIZE_MAX)), Errc::timeout);
  EXPECT_TRUE(runtime.await(read_exactly(far, flood.size())) == flood);
  near.set_write_deadline({});
  expect_usable();
}

TEST_P(ConnContract, APayloadThatCannotBeAFrameIsRefusedWhole) {
  EXPECT_EQ(cause_of(runtime.await(near.write_frame(line_frames, "two\nlines"))),
            Errc::invalid_frame);
  EXPECT_EQ(cause_of(runtime.await(near.write_frame(FixedSize(4), "abc"))), Errc::invalid_frame);
  EXPECT_EQ(cause_of(near.try_write_frame(LengthPrefixed(1), flood)), Errc::frame_too_large);
  expect_usable();
}

TEST_P(ConnContract, TheOutboxIsSentAfterACloseAndTheRuntimeWaitsForThat) {
  auto reading = runtime.go(read_to_end(far));
  run(
      [this]() -> Task<> {
        const Conn last_handle = std::move(near);
        must(co_await last_handle.enqueue(flood));
      },
      options());
  EXPECT_TRUE(wait(reading) == flood);
}

TEST_P(ConnContract, NothingQueuedFollowsAWriteThatACloseHasCut) {
  auto writing = runtime.park(near.write(flood));
  must(runtime.await(far.readable()));
  must(near.try_write("not the rest of it"));
  near.close();
  const Result<void> written = wait(writing);
  ASSERT_EQ(cause_of(written), Errc::closed);
  EXPECT_TRUE(runtime.await(read_to_end(far)) == flood.substr(0, written.error().transferred()));
}

TEST_P(ConnContract, AbortDiscardsTheOutboxEvenAfterAClose) {
  must(runtime.await(near.enqueue(flood)));
  near.close();
  EXPECT_EQ(cause_of(near.try_write("late")), Errc::closed);
  near.abort();
  EXPECT_TRUE(eventually([this] { return near.queued_bytes() == 0; }));
  std::size_t received = 0;
  while (const auto chunk = wait(far.read())) received += chunk->size();
  EXPECT_LT(received, flood.size());
}

TEST_P(ConnContract, AnOutboxThatFailsTellsTheNextWriter) {
  must(runtime.await(near.enqueue(flood)));
  far.abort();
  const std::error_code cause = cause_of(runtime.await(near.flush()));
  EXPECT_TRUE(cause == std::errc::broken_pipe || cause == std::errc::connection_reset) << cause;
  EXPECT_EQ(cause_of(runtime.await(near.enqueue("more"))), cause);
  EXPECT_EQ(cause_of(near.try_write("more")), cause);
  EXPECT_TRUE(eventually([] { return buffer_pool_stats().buffers_in_use == 0; }));
}

TEST_P(ConnContract, AResetThatTheOutboxMetIsNoCleanEndForTheReader) {
  far.abort();
  while (wait(near.enqueue("anyone there?")) && wait(near.flush())) {
  }
  EXPECT_EQ(cause_of(wait(near.read())), reset());
}

TEST_P(ConnContract, FramesFromManyTasksNeverInterleave) {
  constexpr std::size_t count = 300;
  const std::string letters = "abcd";
  std::vector<Job<>> writers;
  for (const char letter : letters) {
    writers.push_back(runtime.go_on(writers.size() % runtime.worker_count(), [=, this]() -> Task<> {
      for (std::size_t line = 1; line <= count; ++line) {
        const std::string text(line * 17, letter);
        const std::array<Bytes, 2> pieces = {text, "\n"};
        if (line % 7 == 0) {
          must(co_await near.write(pieces));
        } else {
          must(co_await near.write_frame(line_frames, text));
        }
      }
    }));
  }
  std::map<char, std::size_t> seen;
  for (std::size_t total = 0; total < count * letters.size(); ++total) {
    const std::string line = text_of(wait(far.read_frame(line_frames)));
    ASSERT_TRUE(line == std::string(++seen[line.front()] * 17, line.front()));
  }
  for (Job<>& writer : writers) wait(writer);
}

}  // namespace
}  // namespace netpark::test
