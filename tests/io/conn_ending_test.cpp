// The ways to end a connection: close, the last handle, close_write, abort and finish.

#include <array>
#include <string>
#include <thread>
#include <vector>

#include <netpark/base/buffer_pool.hpp>

#include "io/conn_contract.hpp"

namespace netpark::test {
namespace {

Task<Error> write_until_it_fails(Conn conn) {
  for (;;) {
    Result<void> written = co_await conn.write("anyone there?");
    if (!written) co_return std::move(written.error());
  }
}

bool says_peer_has_gone(std::error_code cause) {
  return cause == std::errc::broken_pipe || cause == std::errc::connection_reset;
}

TEST_P(ConnContract, CloseWakesEveryWaiterAndWhatWasCountedArrives) {
  auto reading = runtime.park(near.read());
  auto watching = runtime.park(near.readable());
  auto writing = runtime.park(near.write(flood));
  auto queued = runtime.park(near.write("queued"));
  must(runtime.await(far.readable()));
  near.close();

  EXPECT_EQ(cause_of(wait(reading)), Errc::closed);
  EXPECT_EQ(cause_of(wait(watching)), Errc::closed);
  EXPECT_EQ(cause_of(wait(queued)), Errc::closed);
  const Result<void> written = wait(writing);
  ASSERT_EQ(cause_of(written), Errc::closed);
  EXPECT_TRUE(runtime.await(read_to_end(far)) == flood.substr(0, written.error().transferred()));
}

TEST_P(ConnContract, EverythingAnswersClosedAfterCloseAndOnAnEmptyHandle) {
  must(runtime.await(far.write("unread")));
  near.close();
  for (const Conn& conn : {near, Conn()}) {
    conn.close();
    conn.abort();
    conn.set_deadline(0s);
    EXPECT_EQ(cause_of(runtime.await(conn.read())), Errc::closed);
    EXPECT_EQ(cause_of(runtime.await(conn.readable())), Errc::closed);
    EXPECT_EQ(cause_of(runtime.await(conn.write(""))), Errc::closed);
    EXPECT_EQ(cause_of(runtime.await(conn.finish())), Errc::closed);
    EXPECT_EQ(cause_of(conn.close_write()), Errc::closed);
    EXPECT_EQ(cause_of(conn.set_no_delay(true)), Errc::closed);
    EXPECT_EQ(conn.native_handle(), -1);
  }
}

TEST_P(ConnContract, OnlyTheLastHandleClosesAndAPendingCallIsNotOne) {
  Conn copy = near;
  EXPECT_TRUE(copy == near && copy != far);
  near = {};
  must(runtime.await(copy.write("last words")));
  auto reading = runtime.park(copy.read());
  copy = {};
  EXPECT_EQ(cause_of(wait(reading)), Errc::closed);
  EXPECT_EQ(runtime.await(read_to_end(far)), "last words");
  EXPECT_EQ(cause_of(runtime.await(far.read())), Errc::eof);
}

TEST_P(ConnContract, WritingToAPeerThatHasClosedFailsWithoutASignal) {
  far.close();
  const Error first = runtime.await(write_until_it_fails(near));
  EXPECT_TRUE(says_peer_has_gone(first.code())) << first;
  EXPECT_TRUE(says_peer_has_gone(cause_of(runtime.await(near.write("plain")))));
  EXPECT_TRUE(says_peer_has_gone(cause_of(runtime.await(near.write({"vec", "tored"})))));
}

TEST_P(ConnContract, CloseWriteEndsOneDirection) {
  must(runtime.await(near.write("request")));
  must(near.close_write());
  must(near.close_write());
  EXPECT_EQ(cause_of(runtime.await(near.write("late"))), std::errc::broken_pipe);
  EXPECT_EQ(runtime.await(read_to_end(far)), "request");

  auto writing = runtime.park(far.write(flood));
  must(far.close_write());
  EXPECT_TRUE(runtime.await(read_to_end(near)) == flood);
  must(wait(writing));
}

TEST_P(ConnContract, CloseWriteGoesBehindWritesThatWait) {
  auto first = runtime.park(near.write(flood));
  auto second = runtime.park(near.write("second"));
  must(near.close_write());
  EXPECT_EQ(cause_of(runtime.await(near.write("late"))), std::errc::broken_pipe);
  EXPECT_TRUE(runtime.await(read_to_end(far)) == flood + "second");
  must(wait(first));
  must(wait(second));
}

TEST_P(ConnContract, AbortResetsThePeersReader) {
  auto ours = runtime.park(near.read());
  auto theirs = runtime.park(far.read());
  near.abort();
  EXPECT_EQ(cause_of(wait(ours)), Errc::closed);
  EXPECT_EQ(cause_of(wait(theirs)), reset());
}

TEST_P(ConnContract, AbortFailsThePeersWriterWithItsCount) {
  auto writing = runtime.park(far.write(flood));
  must(runtime.await(near.readable()));
  near.abort();
  const Result<void> written = wait(writing);
  ASSERT_TRUE(says_peer_has_gone(cause_of(written)));
  EXPECT_GT(written.error().transferred(), 0U);
  EXPECT_LT(written.error().transferred(), flood.size());
}

TEST_P(ConnContract, AResetThatReadableSawIsNotLostToTheRead) {
  near.abort();
  EXPECT_EQ(cause_of(runtime.await(far.readable())), reset());
  EXPECT_EQ(cause_of(runtime.await(far.read())), reset());
}

TEST_P(ConnContract, FinishHalfClosesDiscardsInputAndThenCloses) {
  must(runtime.await(near.write("goodbye")));
  near.set_deadline(0s);  // Its own limit replaces the deadlines.
  auto finishing = runtime.park(near.finish(1h));
  must(runtime.await(far.write(flood)));
  EXPECT_EQ(runtime.await(read_to_end(far)), "goodbye");
  EXPECT_FALSE(finishing.done());

  far.close();
  EXPECT_EQ(cause_of(wait(finishing)), no_error);
  EXPECT_EQ(cause_of(runtime.await(near.read())), Errc::closed);
}

TEST_P(ConnContract, FinishFlushesPendingWritesThoughThePeerHasEndedAlready) {
  must(far.close_write());
  EXPECT_EQ(cause_of(runtime.await(near.read())), Errc::eof);
  auto writing = runtime.park(near.write(flood));
  auto finishing = runtime.park(near.finish(1h));
  EXPECT_TRUE(runtime.await(read_to_end(far)) == flood);
  EXPECT_EQ(cause_of(wait(writing)), no_error);
  EXPECT_EQ(cause_of(wait(finishing)), no_error);
}

TEST_P(ConnContract, FinishClosesEvenIfItTimesOutOrIsCancelled) {
  auto writing = runtime.park(near.write(flood));
  EXPECT_EQ(cause_of(runtime.await(near.finish(5ms))), Errc::timeout);
  EXPECT_EQ(cause_of(wait(writing)), Errc::closed);

  const ConnPair pair = runtime.await(connect());
  auto finishing = runtime.park(pair.near.finish(1h));
  finishing.cancel();
  EXPECT_EQ(cause_of(wait(finishing)), Errc::cancelled);
  EXPECT_EQ(cause_of(runtime.await(pair.near.read())), Errc::closed);
}

TEST_P(ConnContract, ACloseThatRacesWithAReadLosesNoBuffer) {
  for (int round = 0; round < 100; ++round) {
    const ConnPair pair = runtime.await(connect());
    auto reading = runtime.go(pair.near.read());
    auto writing = runtime.go(pair.far.write("racing"));
    std::this_thread::sleep_for(1us * round);
    pair.near.close();
    const Result<Buffer> chunk = wait(reading);
    ASSERT_TRUE(cause_of(chunk) == Errc::closed || text_of(chunk) == "racing") << text_of(chunk);
    (void)wait(writing);
  }
  EXPECT_TRUE(eventually([] { return buffer_pool_stats().buffers_in_use == 0; }));
}

Task<Error> call_every_method_until_closed(Conn conn) {
  for (std::array<char, 64> memory{};;) {
    conn.set_deadline(1ms);
    EXPECT_NE(conn.local_address(), Address());
    EXPECT_NE(conn.remote_address(), Address());
    (void)co_await conn.write(memory);
    conn.set_read_deadline(200us);
    (void)co_await conn.readable();
    conn.set_write_deadline({});
    (void)co_await conn.read(memory);
    Result<void> set = conn.set_no_delay(true);
    if (!set) co_return std::move(set.error());
  }
}

TEST_P(ConnContract, AnyTaskMayCallAnyMethodAtAnyTime) {
  std::vector<Job<Error>> callers(16);
  for (auto& caller : callers) caller = runtime.go(call_every_method_until_closed(near));
  EXPECT_EQ(runtime.await(read_exactly(far, 4096)), std::string(4096, '\0'));
  must(runtime.await(far.write(std::string(4096, '\0'))));

  std::jthread half_closer([this] { (void)near.close_write(); });
  std::jthread aborter([this] { near.abort(); });
  near.close();
  for (auto& caller : callers) EXPECT_EQ(wait(caller), Errc::closed);
}

}  // namespace
}  // namespace netpark::test
