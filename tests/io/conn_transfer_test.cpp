// Moving bytes: plain and vectored, from many tasks, and from other threads and runtimes.

#include <algorithm>
#include <array>
#include <random>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include <netpark/base/buffer_pool.hpp>

#include "io/conn_contract.hpp"

namespace netpark::test {
namespace {

Task<> write_in_random_pieces(Conn conn, std::string_view bytes) {
  std::mt19937 random(1);
  while (!bytes.empty()) {
    const std::size_t limit = std::size_t{1} << random() % 18;
    const std::string_view piece = bytes.substr(0, random() % limit);
    must(co_await conn.write(piece));
    bytes.remove_prefix(piece.size());
  }
  must(conn.close_write());
}

TEST_P(ConnContract, CarriesAStreamEachWayAtOnce) {
  auto echoing = runtime.go(echo(std::move(far)));
  auto writing = runtime.go(write_in_random_pieces(near, flood));
  EXPECT_TRUE(runtime.await(read_to_end(near)) == flood);
  wait(writing);
  wait(echoing);
}

TEST_P(ConnContract, PlaysPingPong) {
  runtime.go(echo(far));
  EXPECT_EQ(runtime.await(ping(near, 500, 8)), 500);
  // These fill a read exactly, or only just, which must not be taken for the last of the bytes.
  for (const std::size_t size : {4096U, 5103U, 5104U, 5105U, 65536U}) {
    EXPECT_EQ(runtime.await(ping(near, 10, size)), 10) << size;
  }
}

TEST_P(ConnContract, AReadTakesWhatFitsAndLeavesTheRest) {
  must(runtime.await(far.write("abcde")));
  EXPECT_EQ(runtime.await(read_exactly(near, 2)), "ab");
  std::string room(5, '.');
  EXPECT_EQ(must(runtime.await(near.read(room))), 3U);
  EXPECT_EQ(room, "cde..");
}

TEST_P(ConnContract, EmptyReadsAndWritesSucceedAtOnceAndAreNotTheEnd) {
  EXPECT_EQ(must(runtime.await(near.read(MutableBytes()))), 0U);
  EXPECT_EQ(must(runtime.await(near.read({MutableBytes(), MutableBytes()}))), 0U);
  EXPECT_EQ(cause_of(runtime.await(near.write(""))), no_error);
  EXPECT_EQ(cause_of(runtime.await(near.write({"", ""}))), no_error);
  EXPECT_EQ(cause_of(runtime.await(near.write(std::vector<Bytes>()))), no_error);
  expect_usable();
}

TEST_P(ConnContract, VectoredCallsGoInOrderAndSkipEmptyPieces) {
  std::string head(2, '.');
  std::string tail(5, '.');
  auto reading = runtime.park(near.read({MutableBytes(), head, MutableBytes(), tail}));
  must(runtime.await(far.write({"", "a", "", "bcd", "e", ""})));
  EXPECT_EQ(must(wait(reading)), 5U);
  EXPECT_EQ(head + '|' + tail, "ab|cde..");
}

TEST_P(ConnContract, WritesMorePiecesThanOneSystemCallTakes) {
  std::mt19937 random(1);
  std::vector<std::string_view> pieces(1500);  // Even a whole call's worth may be empty.
  for (std::string_view rest = flood; !rest.empty(); rest.remove_prefix(pieces.back().size())) {
    pieces.push_back(rest.substr(0, random() % 700));
  }
  auto writing = runtime.park(near.write(pieces));
  EXPECT_TRUE(runtime.await(read_exactly(far, flood.size())) == flood);
  EXPECT_EQ(cause_of(wait(writing)), no_error);
}

TEST_P(ConnContract, ReadsIntoMorePiecesThanOneSystemCallTakes) {
  std::string received(3000, '.');
  std::vector<MutableBytes> pieces;
  pieces.reserve(received.size());
  for (char& byte : received) pieces.emplace_back(std::span(&byte, 1));
  must(runtime.await(far.write(flood.substr(0, received.size()))));
  for (std::span<MutableBytes> rest = pieces; !rest.empty();) {
    rest = rest.subspan(must(runtime.await(near.read(rest))));
  }
  EXPECT_TRUE(flood.starts_with(received));
}

TEST_P(ConnContract, WritersNeverInterleave) {
  constexpr std::size_t size = flood_size / 4;
  const std::string letters = "abcdefgh";
  std::vector<std::string> messages;
  for (const char letter : letters) messages.emplace_back(size, letter);
  std::vector<Job<Result<void>>> writers;
  writers.reserve(messages.size());
  for (const std::string_view message : messages) {
    writers.push_back(runtime.go(writers.size() % 2 == 0
                                     ? near.write(message)
                                     : near.write({message.substr(0, 9), message.substr(9)})));
  }
  std::string order;
  while (order.size() < letters.size()) {
    const std::string message = runtime.await(read_exactly(far, size));
    EXPECT_EQ(message.find_first_not_of(message.front()), std::string::npos);
    order += message.front();
  }
  EXPECT_TRUE(std::ranges::is_permutation(order, letters)) << order;
  for (auto& writer : writers) must(wait(writer));
}

TEST_P(ConnContract, ReadersAreServedInTheOrderThatTheyCame) {
  auto first = runtime.park(read_exactly(near, 1));
  auto cancelled = runtime.park(near.read());
  auto second = runtime.park(read_exactly(near, 1));
  cancelled.cancel();
  EXPECT_EQ(cause_of(wait(cancelled)), Errc::cancelled);
  must(runtime.await(far.write("12")));
  EXPECT_EQ(wait(first), "1");
  EXPECT_EQ(wait(second), "2");
}

TEST_P(ConnContract, AWaitingWriterDoesNotHoldUpAReader) {
  auto writing = runtime.park(near.write(flood));
  must(runtime.await(far.write("hello")));
  EXPECT_EQ(text_of(runtime.await(near.read())), "hello");
  EXPECT_FALSE(writing.done());
}

TEST_P(ConnContract, AWaitingReaderDoesNotHoldUpAWriter) {
  auto reading = runtime.park(near.read());
  auto writing = runtime.park(near.write(flood));
  EXPECT_TRUE(runtime.await(read_exactly(far, flood.size())) == flood);
  must(wait(writing));
  EXPECT_FALSE(reading.done());
}

TEST_P(ConnContract, ReadableTakesNothingAndIsNeverStale) {
  auto watching = runtime.park(near.readable());
  must(runtime.await(far.write("ab")));
  must(wait(watching));
  must(runtime.await(near.readable()));
  // A read that fills its room cannot tell that it has taken everything.
  EXPECT_EQ(runtime.await(read_exactly(near, 2)), "ab");

  watching = runtime.park(near.readable());
  far.close();
  EXPECT_EQ(cause_of(wait(watching)), Errc::eof);
}

TEST_P(ConnContract, AnIdleConnectionHoldsNoBuffer) {
  runtime.go(echo(far));
  EXPECT_EQ(runtime.await(ping(near, 3, 50'000)), 3);
  auto reading = runtime.park(near.read());
  EXPECT_TRUE(eventually([] { return buffer_pool_stats().buffers_in_use == 0; }));
}

TEST_P(ConnContract, ASmallChunkAfterLargeOnesPinsLittle) {
  auto writing = runtime.go(near.write(flood));
  for (std::size_t left = flood.size(); left > 0;) left -= must(runtime.await(far.read())).size();
  must(wait(writing));
  must(runtime.await(near.write("kept")));
  const Buffer kept = must(runtime.await(far.read()));
  EXPECT_EQ(kept.view(), "kept");
  EXPECT_TRUE(eventually([] { return buffer_pool_stats().bytes_in_use <= 64; }));
}

TEST_P(ConnContract, EachEndKnowsBothAddressesEvenAfterClosing) {
  near.close();
  EXPECT_NE(near.local_address(), Address());
  EXPECT_EQ(near.local_address(), far.remote_address());
  EXPECT_EQ(near.remote_address(), far.local_address());
}

TEST_P(ConnContract, WorksFromPlainThreads) {
  const ConnPair pair = wait(connect());
  std::jthread echoer([&pair] {
    wait(echo(pair.far));
    pair.far.close();
  });
  EXPECT_EQ(wait(ping(pair.near, 100, 8)), 100);

  pair.near.set_read_deadline(1ms);
  EXPECT_EQ(cause_of(wait(pair.near.read())), Errc::timeout);
  pair.near.set_read_deadline({});

  std::jthread writer([&] { wait(write_in_random_pieces(pair.near, flood)); });
  EXPECT_TRUE(wait(read_to_end(pair.near)) == flood);
}

TEST_P(ConnContract, OutlivesItsRuntime) {
  ConnPair pair;
  for (int generation = 0; generation < 3; ++generation) {
    IoRuntime brief(options());
    if (generation == 0) pair = brief.await(connect());
    pair.near.set_deadline(1h);
    brief.go(echo(pair.far));
    EXPECT_EQ(brief.await(ping(pair.near, 3, 8)), 3);
    auto reading = brief.park(pair.near.read());
    brief.shutdown();
    EXPECT_EQ(cause_of(wait(reading)), Errc::cancelled);
  }
  must(wait(pair.far.write("still here")));
  EXPECT_EQ(text_of(wait(pair.near.read())), "still here");
}

TEST_P(ConnContract, WaitsGoOnWhenTheRuntimeThatPollsForThemShutsDown) {
  IoRuntime first_user(options());
  const ConnPair pair = first_user.await(connect());
  auto reading = runtime.park(pair.near.read());
  auto writing = runtime.park(pair.near.write(flood));
  first_user.shutdown();

  must(runtime.await(pair.far.write("hello")));
  EXPECT_EQ(text_of(wait(reading)), "hello");
  EXPECT_TRUE(runtime.await(read_exactly(pair.far, flood.size())) == flood);
  must(wait(writing));
}

TEST_P(ConnContract, TrafficGoesOnWhileTheRuntimeThatPollsForItShutsDown) {
  for (int round = 0; round < 10; ++round) {
    IoRuntime first_user(options());
    const ConnPair pair = first_user.await(connect());
    runtime.go(echo(pair.far));
    auto pinging = runtime.go(ping(pair.near, 50, 8));
    first_user.shutdown();
    EXPECT_EQ(wait(pinging), 50);
  }
}

}  // namespace
}  // namespace netpark::test
