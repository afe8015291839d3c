// Reads that go through the inbox: exact, delimited, framed and peeked.

#include <random>
#include <string>
#include <vector>

#include <netpark/base/buffer_pool.hpp>
#include <netpark/runtime/sleep.hpp>
#include <netpark/sync/select.hpp>

#include "io/conn_contract.hpp"

namespace netpark::test {
namespace {

TEST_P(ConnContract, EveryKindOfReadGoesOnWhereTheLastStopped) {
  must(runtime.await(far.write("GET\r\n12345678line\nrest")));
  EXPECT_EQ(text_of(runtime.await(near.peek(3))), "GET");
  EXPECT_EQ(text_of(runtime.await(near.read_until("\r\n"))), "GET\r\n");
  must(runtime.await(near.readable()));
  EXPECT_EQ(text_of(runtime.await(near.read_exact(2))), "12");
  EXPECT_EQ(text_of(runtime.await(near.read_exact(0))), "");
  std::string two(2, '.');
  must(runtime.await(near.read_exact(two)));
  EXPECT_EQ(two, "34");
  EXPECT_EQ(must(runtime.await(near.read(two))), 2U);
  EXPECT_EQ(two, "56");
  EXPECT_EQ(must(std::get<0>(runtime.await(select(near.read(two))))), 2U);
  EXPECT_EQ(two, "78");
  EXPECT_EQ(text_of(runtime.await(near.read_frame(line_frames))), "line");
  EXPECT_EQ(text_of(runtime.await(near.read())), "rest");
  expect_usable();
}

TEST_P(ConnContract, ABufferedReadThatFailsHasConsumedNothing) {
  must(runtime.await(far.write("half")));
  must(runtime.await(near.peek(4)));
  auto cancelled = runtime.park(near.read_frame(line_frames));
  cancelled.cancel();
  EXPECT_EQ(cause_of(wait(cancelled)), Errc::cancelled);
  near.set_read_deadline(1ms);
  EXPECT_EQ(cause_of(runtime.await(near.read_exact(5))), Errc::timeout);
  EXPECT_EQ(cause_of(runtime.await(near.read_exact(1))), Errc::timeout);
  near.set_read_deadline({});
  EXPECT_EQ(cause_of(runtime.await(near.read_until("\n", 3))), Errc::frame_too_large);

  must(far.close_write());
  EXPECT_EQ(cause_of(runtime.await(near.read_frame(line_frames))), Errc::unexpected_eof);
  EXPECT_EQ(text_of(runtime.await(near.read_exact(4))), "half");
  EXPECT_EQ(cause_of(runtime.await(near.read_frame(line_frames))), Errc::eof);
}

TEST_P(ConnContract, AFramePastTheLimitIsRefusedFromItsHeader) {
  must(runtime.await(far.write("\x01\x00\x00\x01")));
  EXPECT_EQ(cause_of(runtime.await(near.read_frame(LengthPrefixed()))), Errc::frame_too_large);
  EXPECT_EQ(cause_of(runtime.await(near.read_exact(SIZE_MAX))), Errc::frame_too_large);
}

TEST_P(ConnContract, AnAnnouncedFrameTakesMemoryOnlyAsItArrives) {
  must(
      runtime.await(far.write("\x01\x00\x00\x00"
                              "some")));
  must(runtime.await(near.peek(8)));
  auto reading = runtime.park(near.read_frame(LengthPrefixed()));
  EXPECT_TRUE(eventually([] { return buffer_pool_stats().bytes_in_use <= 64; }));
}

Task<> echo_frames(Conn conn, LengthPrefixed framing) {
  while (auto frame = co_await conn.read_frame(framing)) {
    must(co_await conn.write_frame(framing, std::move(*frame)));
  }
}

TEST_P(ConnContract, FramesOfEverySizeComeBackWholeAndLeaveNoMemoryBehind) {
  const LengthPrefixed framing;
  runtime.go(echo_frames(far, framing));
  std::mt19937 random(1);
  std::vector<std::string_view> frames(200);
  for (std::string_view& frame : frames) {
    frame = std::string_view(flood).substr(random() % 1000, random() % (1U << random() % 19));
  }
  frames.push_back(flood);
  auto writing = runtime.go([&]() -> Task<> {
    for (const std::string_view frame : frames) must(co_await near.write_frame(framing, frame));
  });
  for (const std::string_view sent : frames) {
    const Buffer frame = must(runtime.await(near.read_frame(framing)));
    ASSERT_TRUE(frame.view() == sent);
    EXPECT_LE(frame.capacity(), (16 * frame.size()) + 16);
  }
  wait(writing);
  auto reading = runtime.park(near.read_frame(framing));
  EXPECT_TRUE(eventually([] { return buffer_pool_stats().buffers_in_use == 0; }));
}

TEST_P(ConnContract, AFramedReadThatRacesAnotherBranchSeesEachFrameOnce) {
  constexpr int count = 100;
  auto reading = runtime.go([this]() -> Task<std::string> {
    std::string seen;
    for (int round = 0;; ++round) {
      const auto first = co_await select(near.read_frame(line_frames), sleep(1us * (round % 40)));
      if (first.index() != 0) continue;
      if (!std::get<0>(first)) co_return seen;
      seen.append(std::get<0>(first)->view()).append("\n");
    }
  });
  std::string sent;
  for (int line = 0; line < count; ++line) sent += "line " + std::to_string(line) + '\n';
  for (std::size_t at = 0; at < sent.size(); at += 5) must(wait(far.write(sent.substr(at, 5))));
  far.close();
  EXPECT_EQ(wait(reading), sent);
}

TEST_P(ConnContract, ReadersThatShareAConnectionGetWholeFramesInTurn) {
  auto first = runtime.park(near.read_frame(line_frames));
  auto second = runtime.park(near.read_frame(line_frames));
  must(runtime.await(far.write("one\ntwo\n")));
  EXPECT_EQ(text_of(wait(first)), "one");
  EXPECT_EQ(text_of(wait(second)), "two");
}

}  // namespace
}  // namespace netpark::test
