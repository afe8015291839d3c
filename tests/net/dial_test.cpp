#include <stdexcept>
#include <string>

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

  std::string with_port(const std::string& host) {
    return host + ':' + std::to_string(listener.address().port());
  }
};

TEST_F(Dial, EveryNameOfThisHostReachesAnIpv4Listener) {
  for (const char* host :
       {"127.0.0.1", "[::ffff:127.0.0.1]", "localhost", "App.Localhost.", "", "0.0.0.0", "[::]"}) {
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
            "dial localhost (127.0.0.1:" + port + "): connection refused");
  // IPv4 was never a candidate, so its failure says nothing.
  EXPECT_EQ(failure_of(dial("localhost:" + port, {.local = must(Address::parse("[::1]:0"))})),
            "dial localhost ([::1]:" + port + "): connection refused");
}

TEST_F(Dial, ABadAddressIsAnErrorThatQuotesIt) {
  EXPECT_EQ(failure_of(dial("localhost")),
            "dial localhost: missing port in address (expected HOST:PORT)");
  EXPECT_EQ(failure_of(dial("localhost:\n")),
            "dial localhost:\\x0a: invalid port in address (expected a number from 0 to 65535)");
  EXPECT_EQ(
      failure_of(dial("127.0.0.256:80")),
      "dial 127.0.0.256:80: invalid host (expected a name, an IPv4 address or [an IPv6 address])");
  EXPECT_EQ(cause_of(runtime.await(dial("::1:80"))), Errc::invalid_name);
  EXPECT_EQ(cause_of(runtime.await(dial(Address::named("pipe")))),
            std::errc::address_family_not_supported);
}

TEST_F(Dial, AResolversExceptionReachesTheCallerButOnlyANameReachesTheResolver) {
  const DialOptions options{.resolver = [](const NameQuery& query) -> Task<Result<Addresses>> {
    throw std::runtime_error(query.host);
  }};
  EXPECT_THROW((void)runtime.await(dial("a.test:80", options)), std::runtime_error);
  for (const char* host : {"127.0.0.1", "localhost"}) {
    EXPECT_EQ(cause_of(runtime.await(dial(with_port(host), options))), no_error);
  }
}

}  // namespace
}  // namespace netpark::test
