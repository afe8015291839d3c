#include <netinet/in.h>
#include <netinet/tcp.h>

#include <string>
#include <vector>

#include <netpark/runtime/cancellation.hpp>

#include "net/tcp_fixture.hpp"
#include "sys/socket.hpp"

namespace netpark::test {
namespace {

/// Holds a port without listening, so that it refuses connections and no other program takes it.
sys::Outcome<sys::OwnedHandle> hold(const Address& address) {
  sys::OwnedHandle socket = sys::open_tcp_socket(address.family()).value();
  if (const auto bound = sys::bind(socket.get(), address); !bound) {
    return std::unexpected(bound.error());
  }
  return socket;
}

class Dial : public TcpFixture {
 protected:
  std::string failure_of(Task<Result<Conn>> dialling) {
    const Result<Conn> conn = runtime.await(std::move(dialling));
    return conn ? "it connected" : conn.error().message();
  }

  /// The kernel ignores further attempts to connect for as long as these are not accepted.
  std::vector<Conn> fill_backlog() {
    listener = must(listen("127.0.0.1:0", {.backlog = 1}));
    std::vector<Conn> queued(2);
    for (Conn& conn : queued) conn = must(runtime.await(dial(listener.address())));
    EXPECT_TRUE(eventually([this] {  // For a listener, that field is the length of the queue.
      return option_of<tcp_info>(listener, IPPROTO_TCP, TCP_INFO).tcpi_unacked == 2;
    }));
    return queued;
  }

  std::string with_port(const std::string& host) {
    return host + ':' + std::to_string(listener.address().port());
  }
};

TEST_F(Dial, EveryNameOfThisHostReachesAnIpv4Listener) {
  for (const char* host : {"127.0.0.1", "[::ffff:127.0.0.1]", "localhost", "", "0.0.0.0", "[::]"}) {
    // The text is gone by the time that the task runs.
    Task<Result<Conn>> dialling = dial(with_port(host));
    EXPECT_EQ(must(runtime.await(std::move(dialling))).remote_address(), listener.address());
  }
}

TEST_F(Dial, LocalhostFallsBackToIpv6) {
  sys::Outcome<sys::OwnedHandle> refusing;
  do {
    listener = must(listen("[::1]:0"));
    refusing = hold(must(Address::parse(with_port("127.0.0.1"))));
  } while (!refusing);
  EXPECT_EQ(must(runtime.await(dial(with_port("localhost")))).remote_address(), listener.address());
}

TEST_F(Dial, ARefusalNamesTheAddress) {
  const sys::OwnedHandle refusing = hold(must(Address::parse(":0"))).value();
  const std::string port = std::to_string(sys::local_address(refusing.get())->port());
  EXPECT_EQ(failure_of(dial("[::1]:" + port)), "dial [::1]:" + port + ": connection refused");
  EXPECT_EQ(failure_of(dial("localhost:" + port)),
            "dial 127.0.0.1:" + port + ": connection refused");
  // IPv4 was never a candidate, so its failure says nothing.
  EXPECT_EQ(failure_of(dial("localhost:" + port, {.local = must(Address::parse("[::1]:0"))})),
            "dial [::1]:" + port + ": connection refused");
}

TEST_F(Dial, ABadAddressIsAnErrorThatQuotesIt) {
  EXPECT_EQ(failure_of(dial("localhost")),
            "dial localhost: missing port in address (expected HOST:PORT)");
  EXPECT_EQ(failure_of(dial("localhost:\n")),
            "dial localhost:\\x0a: invalid port in address (expected a number from 0 to 65535)");
  EXPECT_EQ(cause_of(runtime.await(dial(Address::named("pipe")))),
            std::errc::address_family_not_supported);
}

TEST_F(Dial, ConnectsFromTheAddressThatItIsGiven) {
  const auto dial_from = [this](const std::string& local) {
    return runtime.await(dial(listener.address(), {.local = must(Address::parse(local))}));
  };
  EXPECT_EQ(must(dial_from("127.0.0.2:0")).local_address().host(), "127.0.0.2");
  EXPECT_EQ(cause_of(dial_from("[::1]:0")), std::errc::address_family_not_supported);
  EXPECT_EQ(cause_of(dial_from(with_port("127.0.0.1"))), std::errc::address_in_use);
}

TEST_F(Dial, NeverConnectsToItself) {
  std::error_code cause;
  do {  // Another program may take the port as soon as it is free.
    const Address unused = must(listen("127.0.0.1:0")).address();
    cause = cause_of(runtime.await(dial(unused, {.local = unused})));
  } while (cause == std::errc::address_in_use);
  EXPECT_EQ(cause, std::errc::connection_refused);
}

TEST_F(Dial, CanTimeOutOrBeCancelledAndLeavesNoSocketBehind) {
  const std::vector<Conn> queued = fill_backlog();
  const auto descriptors = runtime.stats().descriptors;

  const Result<Conn> late = runtime.await(with_timeout(10ms, dial(with_port("localhost"))));
  ASSERT_EQ(cause_of(late), Errc::timeout);
  EXPECT_EQ(late.error().message(), "dial " + with_port("127.0.0.1") + ": timed out");

  auto dialling = runtime.park(dial(listener.address()));
  dialling.cancel();
  EXPECT_EQ(cause_of(wait(dialling)), Errc::cancelled);
  EXPECT_EQ(runtime.stats().descriptors, descriptors);
}

TEST_F(Dial, ThatHadToWaitConnectsOnceThereIsRoom) {
  const std::vector<Conn> queued = fill_backlog();
  auto dialling = runtime.park(dial(listener.address()));
  for (const Conn& conn : queued) {
    EXPECT_EQ(must(runtime.await(listener.accept())).remote_address(), conn.local_address());
  }
  runtime.go(echo(must(runtime.await(listener.accept()))));
  EXPECT_EQ(runtime.await(ping(must(wait(dialling)), 3, 8)), 3);
}

}  // namespace
}  // namespace netpark::test
