// All of 127.0.0.0/8 is on Linux's loopback interface, which also carries broadcasts and groups.

#include <netinet/in.h>

#include <array>
#include <future>

#include <netpark/base/log.hpp>
#include <netpark/sync/select.hpp>

#include "net/udp_fixture.hpp"
#include "sys/posix.hpp"

namespace netpark::test {
namespace {

class UdpOnLinux : public UdpFixture {
 protected:
  // No other thread may send the held replies early.
  UdpOnLinux() : UdpFixture({.workers = 1, .monitor = {.enabled = false}}) {}

  Address at_server(Address::Ipv4 ip) const { return {ip, server.local_address().port()}; }
  bool is_silent(const UdpSocket& socket) { return !runtime.await(try_select(socket.receive())); }

  static int option(const UdpSocket& socket, int level, int name) {
    return sys::native_option(static_cast<sys::Handle>(socket.native_handle()), level, name)
        .value();
  }
};

TEST_F(UdpOnLinux, AReplyLeavesFromTheAddressThatTheRequestCameTo) {
  for (const char* wildcard : {"0.0.0.0:0", ":0"}) {
    server = must(listen_udp(wildcard));
    runtime.go(echo_datagrams(server));
    client = must(listen_udp("127.0.0.1:0"));
    const std::array<OutgoingDatagram, 2> requests = {
        {{"x", at_server({127, 0, 0, 2})}, {"x", at_server({127, 0, 0, 3})}}};
    must(runtime.await(client.send_batch(requests)));
    for (const OutgoingDatagram& request : requests)
      EXPECT_EQ(next_datagram(client).from, request.to);
  }
}

TEST_F(UdpOnLinux, BroadcastNeedsItsOptionAndCanBeAnswered) {
  server = must(listen_udp(":0"));
  runtime.go(echo_datagrams(server));
  const Address everybody = at_server({127, 255, 255, 255});
  client = must(listen_udp("127.0.0.1:0"));
  EXPECT_EQ(cause_of(runtime.await(client.send_to("all", everybody))),
            std::errc::permission_denied);
  client = must(listen_udp("127.0.0.1:0", {.broadcast = true}));
  must(runtime.await(client.send_to("all", everybody)));
  EXPECT_EQ(next_text(client), "all");
}

TEST_F(UdpOnLinux, OnlyMembersHearAGroup) {
  for (const char* wildcard : {"0.0.0.0:0", ":0"}) {
    server = must(listen_udp(wildcard, {.reuse_port = true}));
    const UdpSocket other = must(listen_udp(server.local_address(), {.reuse_port = true}));
    const Address group = at_server({239, 255, 77, 1});
    client = must(listen_udp("127.0.0.1:0"));
    must(client.set_multicast({.interface_name = "lo", .hop_limit = 0}));
    must(server.join(group, "lo"));
    must(other.join(group, "lo"));
    must(runtime.await(client.send_to("both", group)));
    EXPECT_EQ(next_text(other), "both");
    const Datagram heard = next_datagram(server);
    EXPECT_EQ(heard.from.local, group);
    must(runtime.await(server.send_to("answer", heard.from)));
    EXPECT_EQ(next_text(client), "answer");

    must(other.leave(group, "lo"));
    must(runtime.await(client.send_to("one", group)));
    EXPECT_EQ(next_text(server), "one");
    EXPECT_TRUE(is_silent(other));
  }
}

// The loopback interface delivers whatever these say, so the kernel is asked for them.
TEST_F(UdpOnLinux, MulticastOptionsReachBothFamilies) {
  server = must(listen_udp(":0"));
  must(server.set_multicast({.interface_name = "lo", .hop_limit = 7, .loop = false}));
  EXPECT_EQ(option(server, IPPROTO_IP, IP_MULTICAST_TTL), 7);
  EXPECT_EQ(option(server, IPPROTO_IPV6, IPV6_MULTICAST_HOPS), 7);
  EXPECT_EQ(option(server, IPPROTO_IP, IP_MULTICAST_LOOP), 0);
  EXPECT_EQ(option(server, IPPROTO_IPV6, IPV6_MULTICAST_LOOP), 0);
  const Address group = must(Address::parse("[ff01::7701]:0"));
  must(server.join(group, "lo"));
  must(server.leave(group, "lo"));
  EXPECT_EQ(cause_of(server.leave(group, "lo")), std::errc::address_not_available);
}

/// Answers the first request at port 0, which the kernel refuses, and the second properly.
Task<Result<void>> misdirect_a_reply(UdpSocket socket) {
  const Datagram first = must(co_await socket.receive());
  const UdpPeer nowhere(Address(first.from.ipv4(), 0), first.from.local);
  Result<void> sent = co_await socket.send_to("lost", nowhere);
  const Datagram second = must(co_await socket.receive());
  must(co_await socket.send_to("fine", second.from));
  co_return sent;
}

TEST_F(UdpOnLinux, AHeldReplyThatFailsIsLoggedAndToldToFlushAndFailsNoOther) {
  std::promise<std::string> logged;
  const LogSink former = set_log_sink([&logged](LogLevel /*level*/, std::string_view line) {
    logged.set_value(std::string(line));
  });
  send_numbers(2);
  ASSERT_TRUE(runtime.await(misdirect_a_reply(server)));
  EXPECT_EQ(next_text(client), "fine");
  const Result<void> flushed = runtime.await(server.flush());
  EXPECT_EQ(logged.get_future().get(), "write 127.0.0.1:0: invalid argument; a reply was not sent");
  set_log_sink(former);
  ASSERT_FALSE(flushed);
  EXPECT_EQ(flushed.error().message(), "write 127.0.0.1:0: invalid argument");
  EXPECT_TRUE(runtime.await(server.flush()));
}

TEST_F(UdpOnLinux, WithoutBatchingAReplyGivesItsOwnError) {
  server = must(listen_udp("127.0.0.1:0", {.batch_replies = false}));
  client = must(dial_udp(server.local_address()));
  send_numbers(2);
  EXPECT_EQ(cause_of(runtime.await(misdirect_a_reply(server))), std::errc::invalid_argument);
}

TEST_F(UdpOnLinux, RefusedGoesToTheWinnerOfASelectAndOnlyOnce) {
  server.close();
  send_numbers(1);
  const auto first = runtime.await(select(client.receive(), client.receive()));
  EXPECT_EQ(cause_of(first.index() == 0 ? std::get<0>(first) : std::get<1>(first)),
            std::errc::connection_refused);
  EXPECT_TRUE(is_silent(client));
}

}  // namespace
}  // namespace netpark::test
