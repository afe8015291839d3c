// These rely on how Linux treats a full backlog, and on all of 127.0.0.0/8 being local.

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <string>
#include <vector>

#include <netpark/runtime/cancellation.hpp>

#include "net/tcp_fixture.hpp"

namespace netpark::test {
namespace {

/// Gives these addresses, each to the question for its family.
Resolver answering(const Addresses& addresses) {
  return [addresses](NameQuery query) -> Task<Result<Addresses>> {
    Addresses found = addresses;
    std::erase_if(found, [&query](const Address& each) { return each.family() != query.family; });
    co_return found;
  };
}

class LinuxDial : public TcpFixture {
 protected:
  /// The kernel ignores further attempts to connect for as long as these are not accepted.
  std::vector<Conn> fill_backlog(std::string_view address = "127.0.0.1:0") {
    listener = must(listen(address, {.backlog = 1}));
    std::vector<Conn> queued(2);
    for (Conn& conn : queued) conn = must(runtime.await(dial(listener.address())));
    EXPECT_TRUE(eventually([this] {  // For a listener, that field is the length of the queue.
      return option_of<tcp_info>(listener, IPPROTO_TCP, TCP_INFO).tcpi_unacked == 2;
    }));
    return queued;
  }
};

TEST_F(LinuxDial, ConnectsFromTheAddressThatItIsGiven) {
  const auto dial_from = [this](const std::string& local) {
    return runtime.await(dial(listener.address(), {.local = must(Address::parse(local))}));
  };
  EXPECT_EQ(must(dial_from("127.0.0.2:0")).local_address().host(), "127.0.0.2");
  EXPECT_EQ(cause_of(dial_from("[::1]:0")), std::errc::address_family_not_supported);
  EXPECT_EQ(cause_of(dial_from(listener.address().to_string())), std::errc::address_in_use);
}

TEST_F(LinuxDial, NeverConnectsToItself) {
  std::error_code cause;
  do {  // Another program may take the port as soon as it is free.
    const Address unused = must(listen("127.0.0.1:0")).address();
    cause = cause_of(runtime.await(dial(unused, {.local = unused})));
  } while (cause == std::errc::address_in_use);
  EXPECT_EQ(cause, std::errc::connection_refused);
}

TEST_F(LinuxDial, CanTimeOutOrBeCancelledAndLeavesNoSocketBehind) {
  const std::vector<Conn> queued = fill_backlog();
  const auto descriptors = runtime.stats().descriptors;

  const std::string name = "localhost:" + std::to_string(listener.address().port());
  const Result<Conn> late = runtime.await(with_timeout(10ms, dial(name)));
  ASSERT_EQ(cause_of(late), Errc::timeout);
  EXPECT_EQ(late.error().host(), "localhost");

  auto dialling = runtime.park(dial(listener.address()));
  dialling.cancel();
  EXPECT_EQ(cause_of(wait(dialling)), Errc::cancelled);
  EXPECT_EQ(runtime.stats().descriptors, descriptors);
}

TEST_F(LinuxDial, ANameWhoseIpv6IsDeadConnectsOverIpv4AndClosesTheLoser) {
  const Listener alive = listener;
  const std::vector<Conn> queued = fill_backlog("[::1]:0");
  const auto descriptors = runtime.stats().descriptors;
  const DialOptions options{.resolver = answering({listener.address(), alive.address()})};
  Conn conn = must(runtime.await(dial("a.test:80", options)));
  EXPECT_EQ(conn.remote_address(), alive.address());
  conn.close();
  EXPECT_EQ(runtime.stats().descriptors, descriptors);
}

TEST_F(LinuxDial, ANameIsTriedWithTheOptionsAndOnlyInTheLocalFamily) {
  const Listener other_family = must(listen("[::1]:0"));
  const DialOptions options{.local = must(Address::parse("127.0.0.2:0")),
                            .socket = {.no_delay = false},
                            .resolver = answering({other_family.address(), listener.address()})};
  const Conn conn = must(runtime.await(dial("a.test:80", options)));
  EXPECT_EQ(conn.local_address().host(), "127.0.0.2");
  EXPECT_EQ(option_of(conn, IPPROTO_TCP, TCP_NODELAY), 0);
}

TEST_F(LinuxDial, ThatHadToWaitConnectsOnceThereIsRoom) {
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
