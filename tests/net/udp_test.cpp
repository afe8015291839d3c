#include <array>
#include <vector>

#include <netpark/base/buffer_pool.hpp>
#include <netpark/runtime/sleep.hpp>
#include <netpark/sync/select.hpp>

#include "net/udp_fixture.hpp"

namespace netpark::test {
namespace {

class Udp : public UdpFixture {
 protected:
  /// The BSDs' default buffers are smaller than the largest datagram.
  void make_room_for_large_ones() {
    server = must(listen_udp("127.0.0.1:0", {.receive_buffer = 192 << 10}));
    client = must(dial_udp(server.local_address(), {.send_buffer = 128 << 10}));
  }
};

TEST_F(Udp, ADatagramNamesBothEndsInEitherFamily) {
  for (const char* address : {"127.0.0.1:0", "[::1]:0"}) {
    server = must(listen_udp(address));
    client = must(dial_udp(server.local_address()));
    EXPECT_EQ(client.remote_address(), server.local_address());
    EXPECT_EQ(server.remote_address(), Address());

    must(runtime.await(client.send("ping")));
    const Datagram request = next_datagram(server);
    EXPECT_EQ(request.data.view(), "ping");
    EXPECT_EQ(request.from, client.local_address());
    EXPECT_EQ(request.from.local, server.local_address());
    must(runtime.await(server.send_to("pong", request.from)));
    const Datagram reply = next_datagram(client);
    EXPECT_EQ(reply.data.view(), "pong");
    must(runtime.await(client.send_to("again", reply.from)));
    EXPECT_EQ(next_text(server), "again");
  }
}

TEST_F(Udp, AWildcardSocketAnswersBothFamilies) {
  server = must(listen_udp(":0"));
  runtime.go(echo_datagrams(server));
  for (const std::string host : {"127.0.0.1:", "[::1]:", ":", "localhost:"}) {
    client = must(runtime.await(dial_udp(host + std::to_string(server.local_address().port()))));
    must(runtime.await(client.send(host)));
    EXPECT_EQ(next_text(client), host);
  }
}

/// Answers every name with these.
UdpOptions resolving_to(Addresses addresses) {
  return {.resolver = [addresses](NameQuery /*query*/) -> Task<Result<Addresses>> {
    co_return addresses;
  }};
}

TEST_F(Udp, ANameIsDialledAtItsFirstUsableAddress) {
  const Address blocked(Address::Ipv4{}, 53);
  const Address other_family = must(Address::parse("[::1]:53"));
  UdpOptions options = resolving_to({blocked, other_family, server.local_address()});
  options.local = must(Address::parse("127.0.0.1:0"));
  client = must(runtime.await(dial_udp("db.test:53", options)));
  EXPECT_EQ(client.remote_address(), server.local_address());
  send_numbers(1);
  EXPECT_EQ(next_text(server), "0");

  options = {.local = other_family.with_port(0)};
  EXPECT_EQ(must(runtime.await(dial_udp("localhost:53", options))).remote_address(), other_family);
}

TEST_F(Udp, AFailedDialNamesItsHost) {
  const auto message = [this](std::string_view address, const UdpOptions& options) {
    const Result<UdpSocket> socket = runtime.await(dial_udp(address, options));
    return socket ? "" : socket.error().message();
  };
  EXPECT_EQ(message("Db.Test:53", resolving_to({})), "dial db.test: no such host");
  EXPECT_EQ(message("db.test:53", resolving_to({Address(Address::Ipv4{}, 53)})),
            "dial db.test: no such host");
  UdpOptions taken = resolving_to({must(Address::parse("127.0.0.1:53"))});
  taken.local = server.local_address();
  EXPECT_EQ(message("db.test:53", taken), "dial db.test (127.0.0.1:53): address already in use");
  EXPECT_EQ(cause_of(runtime.await(dial_udp("db.test"))), Errc::missing_port);
  EXPECT_EQ(cause_of(runtime.await(dial_udp("a b:53"))), Errc::invalid_name);
}

TEST_F(Udp, AnEmptyDatagramIsNotTheEnd) {
  auto receiving = runtime.park(server.receive());
  must(runtime.await(client.send("")));
  EXPECT_TRUE(must(wait(receiving)).data.empty());
  must(runtime.await(client.send("more")));
  EXPECT_EQ(next_text(server), "more");
}

TEST_F(Udp, TheLargestDatagramArrivesWholeAndALargerOneIsRefused) {
  make_room_for_large_ones();
  const std::string largest = noise(65507);
  EXPECT_EQ(cause_of(runtime.await(client.send(noise(70000)))), std::errc::message_size);
  must(runtime.await(client.send(largest)));
  const Datagram datagram = next_datagram(server);
  EXPECT_TRUE(datagram.data.view() == largest);
  EXPECT_FALSE(datagram.truncated);
}

TEST_F(Udp, LargeAndSmallDatagramsInAnyOrderArriveWholeAndPinLittle) {
  make_room_for_large_ones();
  for (const std::size_t size : {60'000U, 60'001U, 0U, 60'002U, 10U, 35'000U, 35'001U}) {
    const std::string bytes = noise(size);
    must(runtime.await(client.send(bytes)));
    must(runtime.await(client.send(bytes)));
    for (const Datagram& datagram : {next_datagram(server), next_datagram(server)}) {
      EXPECT_TRUE(datagram.data.view() == bytes) << size;
      EXPECT_LE(datagram.data.capacity(), (2 * size) + 32);
    }
  }
}

TEST_F(Udp, TruncationIsReportedAndSpoilsOnlyThatDatagram) {
  server = must(listen_udp("127.0.0.1:0", {.largest_datagram = 4}));
  client = must(dial_udp(server.local_address()));
  must(runtime.await(client.send("12345")));
  must(runtime.await(client.send("abcd")));
  const Datagram cut = next_datagram(server);
  const Datagram whole = next_datagram(server);
  EXPECT_EQ(cut.data.view(), "1234");
  EXPECT_TRUE(cut.truncated);
  EXPECT_EQ(whole.data.view(), "abcd");
  EXPECT_FALSE(whole.truncated);
}

TEST_F(Udp, AConnectedSocketWakesWithRefusedAndThenWorks) {
  const Address address = server.local_address();
  server.close();
  auto receiving = runtime.park(client.receive());
  must(runtime.await(client.send("anyone?")));
  EXPECT_EQ(cause_of(wait(receiving)), std::errc::connection_refused);

  server = must(listen_udp(address));
  runtime.go(echo_datagrams(server));
  must(runtime.await(client.send("now?")));
  EXPECT_EQ(next_text(client), "now?");
}

TEST_F(Udp, AReplyToAClientThatHasLeftDoesNotFailTheNextReceive) {
  must(runtime.await(client.send("bye")));
  const Datagram request = next_datagram(server);
  client.close();
  must(runtime.await(server.send_to("too late", request.from)));
  client = must(dial_udp(server.local_address()));
  must(runtime.await(client.send("hello")));
  EXPECT_EQ(next_text(server), "hello");
}

TEST_F(Udp, AWaitEndsByDeadlineOrCancellationAndHoldsNoBuffer) {
  auto timed = runtime.park(server.receive());
  EXPECT_TRUE(eventually([] { return buffer_pool_stats().buffers_in_use == 0; }));
  server.set_deadline(1ms);
  EXPECT_EQ(cause_of(wait(timed)), Errc::timeout);
  EXPECT_EQ(cause_of(runtime.await(server.send_to("", client.local_address()))), Errc::timeout);
  server.set_deadline({});

  auto cancelled = runtime.park(server.receive());
  cancelled.cancel();
  EXPECT_EQ(cause_of(wait(cancelled)), Errc::cancelled);
  send_numbers(1);
  EXPECT_EQ(next_text(server), "0");
}

TEST_F(Udp, CloseWakesEveryWaiterAndFreesThePort) {
  auto first = runtime.park(server.receive());
  auto second = runtime.park(server.receive());
  server.close();
  EXPECT_EQ(cause_of(wait(first)), Errc::closed);
  EXPECT_EQ(cause_of(wait(second)), Errc::closed);
  must(listen_udp(server.local_address()));
  for (const UdpSocket& socket : {server, UdpSocket()}) {
    EXPECT_EQ(cause_of(runtime.await(socket.receive())), Errc::closed);
    EXPECT_EQ(cause_of(runtime.await(socket.send("x"))), Errc::closed);
    EXPECT_EQ(cause_of(runtime.await(socket.flush())), Errc::closed);
    EXPECT_EQ(cause_of(socket.set_multicast({})), Errc::closed);
    EXPECT_EQ(socket.native_handle(), -1);
  }
}

Task<std::string> receive_in_races(UdpSocket socket, int count) {
  std::string seen;
  for (int received = 0; received < count;) {
    const auto first = co_await select(socket.receive(), socket.receive(), sleep(20us));
    if (first.index() == 2) continue;
    seen += (first.index() == 0 ? std::get<0>(first) : std::get<1>(first)).value().data.view();
    ++received;
  }
  co_return seen;
}

TEST_F(Udp, ABranchThatLosesASelectTakesNothing) {
  EXPECT_FALSE(runtime.await(try_select(server.receive())));
  auto receiving = runtime.go(receive_in_races(server, 100));
  send_numbers(100);
  std::string expected;
  for (int number = 0; number < 100; ++number) expected += std::to_string(number);
  EXPECT_EQ(wait(receiving), expected);
}

TEST_F(Udp, BatchesKeepTheirOrderAndTheirBounds) {
  std::vector<std::string> texts(70);
  std::vector<OutgoingDatagram> batch;
  for (std::string& text : texts) {
    text = std::to_string(batch.size());
    batch.push_back({.data = text});
  }
  must(runtime.await(client.send_batch(batch)));
  must(runtime.await(client.send_batch({})));
  EXPECT_EQ(runtime.await(server.receive_batch({})), 0U);

  std::vector<std::string> received;
  for (std::array<Datagram, 9> room; received.size() < texts.size();) {
    const std::size_t count = must(runtime.await(server.receive_batch(room)));
    for (const Datagram& each : std::span(room).first(count))
      received.emplace_back(each.data.view());
  }
  EXPECT_EQ(received, texts);
}

TEST_F(Udp, ABatchStopsAtAnErrorAndSaysWhere) {
  const std::string too_large = noise(70000);
  const Address to = client.local_address();
  const std::array<OutgoingDatagram, 3> batch = {{{"first", to}, {too_large, to}, {"never", to}}};
  const Result<void> sent = runtime.await(server.send_batch(batch));
  ASSERT_EQ(cause_of(sent), std::errc::message_size);
  EXPECT_EQ(sent.error().transferred(), 1U);
  EXPECT_EQ(sent.error().address(), to);
  must(runtime.await(server.send_to("last", to)));
  EXPECT_EQ(next_text(client), "first");
  EXPECT_EQ(next_text(client), "last");
}

TEST_F(Udp, ABurstIsEchoedInOrder) {
  send_numbers(100);
  runtime.go(echo_datagrams(server));
  for (int number = 0; number < 100; ++number) ASSERT_EQ(next_text(client), std::to_string(number));
}

/// Answers the first of several requests, which lets the socket hold the reply.
template <class Then>
Task<> answer_one(UdpSocket socket, Then then) {
  const Datagram request = must(co_await socket.receive());
  must(co_await socket.send_to(request.data, request.from));
  then(socket);
}

TEST_F(Udp, AReplyLeavesWhateverItsSenderDoesNext) {
  const std::array<void (*)(UdpSocket&), 4> sequels = {
      [](UdpSocket& socket) { socket = {}; },
      [](UdpSocket& socket) { socket.close(); },
      [](UdpSocket& socket) { socket.set_deadline(0s); },
      [](UdpSocket& /*socket*/) {},
  };
  for (const auto sequel : sequels) {
    server = must(listen_udp("127.0.0.1:0"));
    client = must(dial_udp(server.local_address()));
    send_numbers(3);
    // But for the first sequel, another handle keeps the socket open.
    const UdpSocket kept = sequel == sequels.front() ? UdpSocket() : server;
    runtime.await(answer_one(std::move(server), sequel));
    EXPECT_EQ(next_text(client), "0");
  }
}

TEST_F(Udp, BadInputGetsAClearError) {
  EXPECT_EQ(cause_of(listen_udp("nowhere")), Errc::missing_port);
  EXPECT_EQ(cause_of(listen_udp(server.local_address())), std::errc::address_in_use);
  EXPECT_EQ(cause_of(listen_udp("127.0.0.1:0", {.largest_datagram = 0})),
            std::errc::invalid_argument);
  EXPECT_EQ(cause_of(runtime.await(dial_udp("unix:x"))), std::errc::address_family_not_supported);
  EXPECT_EQ(cause_of(dial_udp(Address())), std::errc::destination_address_required);
  EXPECT_EQ(cause_of(runtime.await(server.send_to("x", Address::named("x")))),
            std::errc::address_family_not_supported);
  EXPECT_FALSE(runtime.await(server.send("to nobody")));
  EXPECT_EQ(cause_of(server.join(client.local_address())), std::errc::invalid_argument);
  EXPECT_EQ(cause_of(server.set_multicast({.hop_limit = 256})), std::errc::invalid_argument);
  EXPECT_EQ(cause_of(server.set_multicast({.interface_name = "nonesuch"})),
            std::errc::no_such_device);
}

}  // namespace
}  // namespace netpark::test
