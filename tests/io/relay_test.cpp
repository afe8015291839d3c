// How a relay ends when something goes wrong, and what it leaves to others.

#include <string>

#include <gtest/gtest.h>

#include <netpark/io/copy.hpp>
#include <netpark/io/pipe.hpp>

#include "support/io_harness.hpp"

namespace netpark::test {
namespace {

class Relay : public testing::Test {
 protected:
  IoRuntime runtime{{.workers = 1, .monitor = {.enabled = false}}};
  const ConnPair client = runtime.await(tcp_pair());
  const ConnPair server = runtime.await(tcp_pair());
};

TEST_F(Relay, PassesAResetOn) {
  auto relaying = runtime.park(relay(client.far, server.near));
  server.far.abort();
  EXPECT_EQ(cause_of(wait(relaying)), std::errc::connection_reset);
  EXPECT_EQ(cause_of(wait(client.near.read())), std::errc::connection_reset);
}

TEST_F(Relay, OneThatIsCancelledDoesNotLookFinished) {
  auto relaying = runtime.park(relay(client.far, server.near));
  relaying.cancel();
  EXPECT_EQ(cause_of(wait(relaying)), Errc::cancelled);
  EXPECT_EQ(cause_of(wait(client.near.read())), std::errc::connection_reset);
  EXPECT_EQ(cause_of(wait(server.far.read())), std::errc::connection_reset);
}

TEST_F(Relay, DeliversTheReplyOfAPeerThatLeftWithoutReading) {
  const std::pair<Conn, Conn> hasty = pipe();
  must(wait(client.near.write("request")));
  must(wait(hasty.second.write("refused")));
  hasty.second.close();
  EXPECT_EQ(cause_of(runtime.await(relay(client.far, hasty.first))), std::errc::broken_pipe);
  EXPECT_EQ(runtime.await(read_to_end(client.near)), "refused");
}

TEST_F(Relay, ACopyThatNeverRunsDryLetsOthersRun) {
  // The bytes go round and round.
  must(wait(client.near.write(noise(100'000))));
  auto circling = runtime.go(copy(client.far, client.far));
  auto returning = runtime.go(copy(client.near, client.near));
  auto echoing = runtime.go(echo(server.far));
  EXPECT_EQ(runtime.await(ping(server.near, 50, 64)), 50);
  circling.cancel();
  returning.cancel();
  EXPECT_EQ(cause_of(wait(circling)), Errc::cancelled);
  EXPECT_EQ(cause_of(wait(returning)), Errc::cancelled);
}

}  // namespace
}  // namespace netpark::test
