#include <gmock/gmock.h>

#include <string>
#include <vector>

#include <netpark/runtime/cancellation.hpp>
#include <netpark/runtime/sleep.hpp>
#include <netpark/sync/channel.hpp>
#include <netpark/sync/select.hpp>

#include "net/tcp_fixture.hpp"

namespace netpark::test {
namespace {

using Listen = TcpFixture;
using Accept = TcpFixture;

std::string failure_of(const Result<Listener>& listener) {
  return listener ? "it listens" : listener.error().message();
}

/// Linux doubles a size, for its own overhead, and others round it up to whole segments.
auto is_buffer_of(int size) { return testing::AllOf(testing::Ge(size), testing::Le(4 * size)); }

TEST_F(Listen, BothEndsSendAtOnceAndKeepAliveByDefault) {
  const ConnPair pair = connect();
  for (const Conn& conn : {pair.near, pair.far}) {
    EXPECT_NE(option_of(conn, IPPROTO_TCP, TCP_NODELAY), 0);
    EXPECT_NE(option_of(conn, SOL_SOCKET, SO_KEEPALIVE), 0);
  }
}

TEST_F(Listen, OptionsReachBothEnds) {
  const SocketOptions options{.no_delay = false,
                              .keep_alive = {.enabled = false},
                              .receive_buffer = 20'000,
                              .send_buffer = 30'000};
  listener = must(listen("127.0.0.1:0", {.socket = options}));
  const ConnPair pair = runtime.await(connect_to(listener, options));
  for (const Conn& conn : {pair.near, pair.far}) {
    EXPECT_EQ(option_of(conn, IPPROTO_TCP, TCP_NODELAY), 0);
    EXPECT_EQ(option_of(conn, SOL_SOCKET, SO_KEEPALIVE), 0);
    EXPECT_THAT(option_of(conn, SOL_SOCKET, SO_RCVBUF), is_buffer_of(20'000));
    EXPECT_THAT(option_of(conn, SOL_SOCKET, SO_SNDBUF), is_buffer_of(30'000));
  }
}

TEST_F(Listen, AConnectionsOptionsCanBeChanged) {
  const ConnPair pair = connect();
  must(pair.far.set_no_delay(false));
  must(pair.far.set_keep_alive({.enabled = false}));
  must(pair.far.set_receive_buffer(20'000));
  must(pair.far.set_send_buffer(30'000));
  EXPECT_EQ(option_of(pair.far, IPPROTO_TCP, TCP_NODELAY), 0);
  EXPECT_EQ(option_of(pair.far, SOL_SOCKET, SO_KEEPALIVE), 0);
  EXPECT_THAT(option_of(pair.far, SOL_SOCKET, SO_RCVBUF), is_buffer_of(20'000));
  EXPECT_THAT(option_of(pair.far, SOL_SOCKET, SO_SNDBUF), is_buffer_of(30'000));

  for (const auto idle : {-1s, 0s, std::chrono::seconds::max()}) {
    EXPECT_EQ(cause_of(pair.far.set_keep_alive({.idle = idle})), std::errc::invalid_argument);
  }
}

TEST_F(Listen, ABarePortTakesBothFamiliesUnlessToldOtherwise) {
  listener = must(listen(":0"));
  const std::string port = std::to_string(listener.address().port());
  EXPECT_EQ(listener.address().to_string(), "[::]:" + port);
  for (const std::string& address : {"127.0.0.1:" + port, "[::1]:" + port}) {
    const Conn dialled = must(runtime.await(dial(address)));
    const Conn accepted = must(runtime.await(listener.accept()));
    EXPECT_EQ(accepted.local_address().to_string(), address);
    EXPECT_EQ(accepted.remote_address(), dialled.local_address());
  }
  listener = must(listen(":0", {.ipv6_only = true}));
  EXPECT_EQ(option_of(listener, IPPROTO_IPV6, IPV6_V6ONLY), 1);
}

TEST_F(Listen, ErrorsNameTheAddressAndTheCause) {
  EXPECT_EQ(failure_of(listen(listener.address())),
            "listen " + listener.address().to_string() + ": address already in use");
  EXPECT_EQ(failure_of(listen("9000")),
            "listen 9000: missing port in address (expected HOST:PORT)");
  EXPECT_EQ(failure_of(listen(":70000")),
            "listen :70000: invalid port in address (expected a number from 0 to 65535)");
  EXPECT_EQ(cause_of(listen("127.0.0.256:0")), Errc::invalid_host);
  EXPECT_EQ(cause_of(listen(Address())), std::errc::address_family_not_supported);
}

TEST_F(Listen, APortIsFreeAtOnceThoughItsConnectionsLiveOn) {
  const ConnPair pair = connect();
  const Address address = listener.address();
  listener.close();
  EXPECT_EQ(cause_of(listen(address)), no_error);
  runtime.go(echo(pair.far));
  EXPECT_EQ(runtime.await(ping(pair.near, 1, 8)), 1);
}

TEST_F(Accept, EndsWhenClosedCancelledOrTimedOut) {
  auto cancelled = runtime.park(listener.accept());
  auto timed_out = runtime.park(listener.accept());
  cancelled.cancel();
  EXPECT_EQ(cause_of(wait(cancelled)), Errc::cancelled);
  listener.set_deadline(1ms);
  EXPECT_EQ(wait(timed_out).error().message(),
            "accept " + listener.address().to_string() + ": timed out");

  listener.set_deadline({});
  EXPECT_EQ(connect().far.local_address(), listener.address());

  auto closed = runtime.park(listener.accept());
  listener = {};
  EXPECT_EQ(cause_of(wait(closed)), Errc::closed);
  EXPECT_EQ(cause_of(runtime.await(listener.accept())), Errc::closed);
}

TEST_F(Accept, InASelectTakesAConnectionOnlyIfItWins) {
  const Channel<int> always_ready;
  always_ready.close();
  for (int round = 0; round < 20; ++round) {
    const Conn dialled = must(runtime.await(dial(listener.address())));
    for (;;) {
      const auto first = runtime.await(select(listener.accept(), always_ready.receive()));
      if (first.index() == 1) continue;
      EXPECT_EQ(must(std::get<0>(first)).remote_address(), dialled.local_address());
      break;
    }
  }
}

TEST_F(Accept, InATrySelectTakesOnlyWhatIsThere) {
  EXPECT_FALSE(runtime.await(try_select(listener.accept())));
  const Conn dialled = must(runtime.await(dial(listener.address())));
  EXPECT_TRUE(eventually([&] {
    const auto ready = runtime.await(try_select(listener.accept()));
    return ready && must(std::get<0>(*ready)).remote_address() == dialled.local_address();
  }));
  EXPECT_FALSE(runtime.await(try_select(listener.accept())));
}

/// Gives up after moments, in each of the three ways in turn, until it has a connection.
Task<Conn> accept_impatiently(Listener listener, int first_way) {
  for (int attempt = 0;; ++attempt) {
    const auto limit = 5us * attempt;
    const int way = (first_way + attempt) % 3;
    listener.set_deadline(way == 0 ? Deadline(limit) : Deadline());
    if (way == 1) {
      const auto first = co_await select(listener.accept(), sleep(limit));
      if (first.index() == 0) co_return must(std::get<0>(first));
    } else {
      Result<Conn> conn =
          co_await with_timeout(way == 2 ? Deadline(limit) : Deadline(), listener.accept());
      if (cause_of(conn) != Errc::timeout) co_return must(std::move(conn));
    }
  }
}

TEST_F(Accept, ThatRacesItsTimeLimitSeesEachConnectionOnce) {
  for (int round = 0; round < 300; ++round) {
    auto accepting = runtime.go(accept_impatiently(listener, round));
    const Conn dialled = must(runtime.await(dial(listener.address())));
    ASSERT_EQ(wait(accepting).remote_address(), dialled.local_address());
  }
}

TEST_F(Accept, GoesOnWhenTheRuntimeThatPollsForItShutsDown) {
  IoRuntime first_user({.workers = 1});
  auto theirs = first_user.park(listener.accept());
  auto ours = runtime.park(listener.accept());
  first_user.shutdown();
  EXPECT_EQ(cause_of(wait(theirs)), Errc::cancelled);
  const Conn dialled = must(runtime.await(dial(listener.address())));
  EXPECT_EQ(must(wait(ours)).remote_address(), dialled.local_address());

  runtime.shutdown();
  const ConnPair pair = wait(connect_to(listener));
  EXPECT_EQ(pair.far.remote_address(), pair.near.local_address());
}

}  // namespace
}  // namespace netpark::test
