// Orders of events on a TCP socket that have lost bytes, or hung, in other event loops.

#include <cstdint>
#include <string>
#include <vector>

#include <netpark/runtime/cancellation.hpp>

#include "net/tcp_fixture.hpp"
#include "sys/socket.hpp"

namespace netpark::test {
namespace {

using Tcp = TcpFixture;

/// Keeps bytes for the next segment, where the system can.
#ifdef MSG_MORE
constexpr int hold_back = MSG_MORE;
#else
constexpr int hold_back = 0;
#endif

/// Plain calls, so that no turn of a worker comes between them.
void send_now(const Conn& conn, std::string_view bytes, int flags = 0) {
  const auto size = static_cast<std::uint16_t>(bytes.size());
  ASSERT_EQ(::send(number_of(conn), bytes.data(), size, flags), size);
}

Task<int> count_complete_goodbyes(Listener listener, int rounds) {
  int complete = 0;
  for (int round = 0; round < rounds; ++round) {
    const ConnPair pair = co_await connect_to(listener);
    auto reading = go(read_to_end(pair.near));
    if (round % 2 == 0) must(co_await pair.far.write(""));  // Sometimes the reader parks first.
    send_now(pair.far, "goodbye", hold_back);               // To go with the FIN.
    pair.far.close();
    if (co_await reading == "goodbye") ++complete;
  }
  co_return complete;
}

TEST_F(Tcp, TheLastBytesAndTheEndMayArriveAsOneEvent) {
  EXPECT_EQ(runtime.await(count_complete_goodbyes(listener, 2000)), 2000);
}

TEST_F(Tcp, AnUrgentByteHidesNoOrdinaryBytes) {
  for (int round = 0; round < 20; ++round) {
    const ConnPair pair = connect();
    auto reading = round % 2 == 0 ? runtime.park(read_exactly(pair.near, 11)) : Job<std::string>();
    send_now(pair.far, "before");
    send_now(pair.far, "!", MSG_OOB);
    send_now(pair.far, "after");
    if (round % 2 != 0) reading = runtime.go(read_exactly(pair.near, 11));
    ASSERT_EQ(wait(reading), "beforeafter");
  }
}

TEST_F(Tcp, AHangUpIsNotTheEndWhileBytesRemain) {
  const ConnPair pair = connect();
  auto watching = runtime.park(pair.near.readable());
  must(pair.near.close_write());  // With both directions ended, the poller reports a hang-up.
  send_now(pair.far, "abc", hold_back);
  pair.far.close();
  must(wait(watching));
  for (const char* byte : {"a", "b", "c"})
    EXPECT_EQ(runtime.await(read_exactly(pair.near, 1)), byte);
  EXPECT_EQ(cause_of(runtime.await(pair.near.read())), Errc::eof);
}

TEST_F(Tcp, AHandleThatOutlivesItsNumberDoesNotReachTheNextOwner) {
  const ConnPair old = connect();
  const auto number = number_of(old.near);
  auto reading = runtime.park(old.near.read());
  old.near.close();
  EXPECT_EQ(cause_of(wait(reading)), Errc::closed);

  // The lowest free number comes first, so keeping each pair open soon reaches this one.
  std::vector<ConnPair> pairs;
  do {
    ASSERT_LT(pairs.size(), 50U);
    pairs.push_back(connect());
  } while (number_of(pairs.back().near) != number && number_of(pairs.back().far) != number);

  EXPECT_EQ(cause_of(runtime.await(old.near.write("stale"))), Errc::closed);
  EXPECT_EQ(cause_of(runtime.await(old.near.read())), Errc::closed);
  EXPECT_EQ(cause_of(old.near.close_write()), Errc::closed);
  old.near.abort();
  runtime.go(echo(pairs.back().far));
  EXPECT_EQ(runtime.await(ping(pairs.back().near, 3, 8)), 3);
}

TEST_F(Tcp, AbortDiscardsWhatHasNotBeenSent) {
  const std::string flood = noise(flood_size);
  listener = must(listen("127.0.0.1:0", {.socket = {.receive_buffer = 4096}}));
  const ConnPair pair = runtime.await(connect_to(listener));
  auto writing = runtime.park(pair.near.write(flood));
  ASSERT_TRUE(eventually([&] { return sys::unacknowledged_bytes(handle_of(pair.near)) > 0; }));
  pair.near.abort();
  const std::size_t accepted = wait(writing).error().transferred();

  std::size_t arrived = 0;
  Result<Buffer> chunk;
  while ((chunk = runtime.await(pair.far.read()))) arrived += chunk->size();
  EXPECT_EQ(cause_of(chunk), std::errc::connection_reset);
  EXPECT_LT(arrived, accepted);
}

Task<> send_flat_out(Conn conn) {
  const std::string block(std::size_t{64} << 10, 'x');
  while (co_await conn.write(block)) {
  }
  conn.abort();
}

Task<> receive_flat_out(Conn conn) {
  while (co_await conn.read()) {
  }
}

TEST(TcpFairness, AFifthClientIsServedBesideFourFlatOutStreamsOnOneWorker) {
  IoRuntime runtime({.workers = 1, .monitor = {.enabled = false}});
  std::vector<Job<Result<void>>> streams;
  for (int stream = 0; stream < 4; ++stream) {
    const ConnPair pair = runtime.await(tcp_pair());
    streams.push_back(runtime.go(with_timeout(30s, send_flat_out(pair.near))));
    runtime.go(receive_flat_out(pair.far));
  }
  const ConnPair fifth = runtime.await(tcp_pair());
  runtime.go(echo(fifth.far));
  EXPECT_EQ(runtime.await(ping(fifth.near, 50, 8)), 50);
  for (const auto& stream : streams) EXPECT_FALSE(stream.done());
}

/// A plain close with input unread would reset the connection, and destroy the output.
class LastMessage : public TcpFixture {
 protected:
  /// Leaves the request unread, and writes until the kernel will take no more: some megabytes.
  static Task<std::size_t> reply_in_haste(Conn conn, std::string_view reply) {
    must(co_await conn.readable());
    for (std::size_t sent = 0;;) {
      conn.set_write_deadline(20ms);
      const Result<void> written = co_await conn.write(reply.substr(sent));
      if (written) co_return reply.size();
      sent += written.error().transferred();
      if (sent != 0 || written.error() != Errc::timeout) co_return sent;
    }
  }

  void expect_to_receive(std::size_t sent) {
    EXPECT_GT(sent, 0U);
    const std::string received = runtime.await(read_to_end(pair.near));
    EXPECT_EQ(received.size(), sent);
    EXPECT_TRUE(reply.starts_with(received));
  }

  void SetUp() override { must(runtime.await(pair.near.write("a request that is never read"))); }

  const std::string reply = noise(std::size_t{6} << 20);
  ConnPair pair = connect();
};

TEST_F(LastMessage, ArrivesWhenTheHandlerReturns) {
  expect_to_receive(runtime.await(reply_in_haste(std::move(pair.far), reply)));
}

TEST_F(LastMessage, ArrivesThoughMoreInputFollowsTheClose) {
  const std::size_t sent = runtime.await(reply_in_haste(std::move(pair.far), reply));
  must(runtime.await(pair.near.write(reply)));
  expect_to_receive(sent);
}

TEST_F(LastMessage, ArrivesAfterRunHasReturned) {
  expect_to_receive(run(reply_in_haste(std::move(pair.far), reply)));
}

TEST_F(LastMessage, ArrivesWhenAPlainThreadDropsTheLastHandle) {
  const std::size_t sent = runtime.await(reply_in_haste(pair.far, reply));
  pair.far = {};
  expect_to_receive(sent);
}

}  // namespace
}  // namespace netpark::test
