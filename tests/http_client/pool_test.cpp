#include <string>

#include <gmock/gmock.h>

#include "http_client/scripted_server.hpp"

namespace netpark::test {
namespace {

using ::testing::StartsWith;

using Pool = ScriptedTest;

TEST_F(Pool, EachOriginHasItsOwnConnectionWhichIsReused) {
  const ScriptedServer other;
  const Peer first = warm_up(server);
  const Peer second = warm_up(other);
  auto call = start_get();
  first.answer(hello);
  EXPECT_EQ(text_of(call), "200 hello");
  EXPECT_EQ(client.idle_count(), 2U);
  EXPECT_FALSE(server.has_caller());
}

TEST_F(Pool, AConnectionThatTheServerWillCloseIsNotKept) {
  for (const char* start : {"HTTP/1.0 200 OK\r\n", "HTTP/1.1 200 OK\r\nConnection: close\r\n"}) {
    auto call = start_get();
    const Peer peer = server.accept();
    peer.answer(start + std::string("Content-Length: 0\r\n\r\n"));
    EXPECT_EQ(text_of(call), "200 ");
    EXPECT_EQ(peer.await_end(), 0U);
  }
}

TEST_F(Pool, AConnectionThatWasClosedWhileIdleIsNotUsedEvenForAPost) {
  client = http::Client({.tls = trusting_client()});
  for (const ScriptedServer& at : {server, ScriptedServer(leaf_server())}) {
    const Peer closed = warm_up(at);
    must(closed.conn.close_write());
    must(wait(closed.socket.flush()));
    auto call = start({.method = "POST", .url = at.url(), .body = "once"});
    at.accept().answer(hello);
    EXPECT_EQ(text_of(call), "200 hello");
    EXPECT_EQ(closed.await_end(), 0U);
  }
}

TEST_F(Pool, BytesThatNobodyAskedForAreNeverTakenForAResponse) {
  auto call = start_get();
  const Peer talkative = server.accept();
  talkative.answer(std::string(hello) + "HTTP/1.1 418 No\r\nContent-Length: 0\r\n\r\n");
  EXPECT_EQ(text_of(call), "200 hello");
  const Peer impatient = warm_up(server);
  impatient.write("HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n");
  warm_up(server);
}

TEST_F(Pool, AnIdempotentRequestThatCrossesACloseIsSentAgain) {
  for (const bool resets : {false, true}) {
    const Peer stale = warm_up(server);
    auto call = start({.method = "PUT", .url = server.url(), .body = "again"});
    (void)stale.read_head();
    resets ? stale.conn.abort() : stale.conn.close();
    const Peer fresh = server.accept();
    EXPECT_THAT(fresh.answer(hello), StartsWith("PUT / "));
    EXPECT_EQ(fresh.read(5), "again");
    EXPECT_EQ(text_of(call), "200 hello");
    client.close_idle();
  }
}

TEST_F(Pool, ItIsSentAgainOnlyOnce) {
  const Peer stale = warm_up(server);
  auto call = start_get();
  (void)stale.read_head();
  stale.conn.close();
  (void)server.accept().read_head();
  EXPECT_TRUE(failed_with(ClientErrc::no_response, wait(call)));
  EXPECT_FALSE(server.has_caller());
}

TEST_F(Pool, APostOrAStreamIsNeverSentTwice) {
  const auto is_sent_once = [this](http::ClientRequest request) {
    const Peer stale = warm_up(server);
    auto call = start(std::move(request));
    (void)stale.read_head();
    stale.conn.close();
    EXPECT_TRUE(failed_with(ClientErrc::no_response, wait(call)));
    return !server.has_caller();
  };
  const auto nothing = [](http::BodyWriter& /*body*/) -> Task<> { co_return; };
  EXPECT_TRUE(is_sent_once({.method = "POST", .url = server.url(), .body = "once"}));
  EXPECT_TRUE(is_sent_once(
      {.method = "PUT", .url = server.url(), .body = http::RequestBody::stream(nothing)}));
}

TEST_F(Pool, ARequestWhoseAnswerHasBegunIsNotSentAgain) {
  const Peer peer = warm_up(server);
  auto call = start_get();
  peer.answer("HTTP/1.1 2");
  peer.conn.close();
  EXPECT_TRUE(failed_with(Errc::unexpected_eof, wait(call)));
  EXPECT_FALSE(server.has_caller());
}

TEST_F(Pool, AResponseThatIsDroppedUnreadPoisonsNothing) {
  const Peer peer = warm_up(server);
  auto small = runtime.go(client.get(server.url()));
  peer.answer(hello);
  EXPECT_TRUE(succeeded(wait(small)));
  EXPECT_EQ(client.idle_count(), 1U);

  auto unfinished = runtime.go(client.get(server.url()));
  peer.answer("HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nsome");
  EXPECT_TRUE(succeeded(wait(unfinished)));
  EXPECT_EQ(client.idle_count(), 0U);
  peer.await_end();
}

TEST_F(Pool, PastItsLimitTheOldestIsClosed) {
  client = http::Client({.max_idle = 2});
  const ScriptedServer second;
  const ScriptedServer third;
  const Peer oldest = warm_up(server);
  const Peer kept = warm_up(second);
  const Peer newest = warm_up(third);
  oldest.await_end();
  EXPECT_EQ(client.idle_count(), 2U);
}

TEST_F(Pool, PastAHostsLimitItsOldestIsClosed) {
  client = http::Client({.max_idle_per_host = 1});
  auto first_call = start_get();
  const Peer first = server.accept();
  const Peer second = warm_up(server);
  first.answer(hello);
  EXPECT_EQ(text_of(first_call), "200 hello");
  second.await_end();
  EXPECT_EQ(client.idle_count(), 1U);
}

TEST_F(Pool, CallsPastMaxPerHostWaitTheirTurn) {
  client = http::Client({.max_per_host = 1});
  auto first = start_get();
  const Peer peer = server.accept();
  auto second = runtime.park(whole(client.get(server.url())));
  EXPECT_TRUE(failed_with(Errc::timeout, wait(start({.url = server.url(), .timeout = 5ms}))));
  peer.answer(hello);
  peer.answer(hello);
  EXPECT_EQ(text_of(first), "200 hello");
  EXPECT_EQ(text_of(second), "200 hello");
  EXPECT_FALSE(server.has_caller());
}

TEST_F(Pool, IdleConnectionsExpireEachTimeItFills) {
  client = http::Client({.idle_timeout = 10ms});
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(warm_up(server).await_end(), 0U);
    EXPECT_EQ(client.idle_count(), 0U);
  }
}

TEST_F(Pool, ItHoldsNoRuntimeOpenAndOutlivesOne) {
  const Peer peer = warm_up(server);
  EXPECT_TRUE(runtime.shutdown(testing_runtime::patience));
  auto call = go(whole(client.get(server.url())));
  peer.answer(hello);
  EXPECT_EQ(text_of(call), "200 hello");
}

TEST_F(Pool, ItClosesWithItsLastUser) {
  auto call = runtime.go(client.get(server.url()));
  const Peer peer = server.accept();
  peer.answer(hello.substr(0, hello.size() - 2));
  {
    http::ClientResponse response = must(wait(call));
    call = {};
    client = http::Client();
    peer.write("lo");
    EXPECT_EQ(text_of(wait(response.read_body())), "hello");
  }
  EXPECT_EQ(peer.await_end(), 0U);
}

TEST_F(Pool, ACallThatIsCancelledAlreadyCostsItNothing) {
  const Peer peer = warm_up(server);
  EXPECT_TRUE(
      failed_with(Errc::timeout, runtime.await(with_timeout(0s, client.get(server.url())))));
  EXPECT_EQ(client.idle_count(), 1U);
}

}  // namespace
}  // namespace netpark::test
