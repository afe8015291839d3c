// Faults that TLS layers have shipped with. The contract of every `Conn` is in io_test.

#include <array>
#include <random>

#include <netpark/runtime/cancellation.hpp>
#include <netpark/runtime/sleep.hpp>
#include <netpark/sync/select.hpp>

#include "tls/openssl.hpp"
#include "tls/tls_fixture.hpp"

namespace netpark::test {
namespace {

/// A TLS connection, and the one under it, for a test to meddle with.
struct Layers {
  ConnPair raw;
  Conn near;
  Conn far;
};

Task<Layers> layers_over(Task<ConnPair> transport, tls::ClientContext client,
                         tls::ServerContext server = leaf_server()) {
  Layers layers;
  layers.raw = co_await transport;
  const Handshakes ends = co_await shake_hands(layers.raw, client, server);
  layers.near = must(ends.client);
  layers.far = must(ends.server);
  co_return layers;
}

class Hazard : public TlsTest {
 protected:
  Layers over_tcp() { return runtime.await(layers_over(tcp_pair(), client())); }

  const std::string flood = noise(flood_size);
};

INSTANTIATE_TEST_SUITE_P(, Hazard, both_versions(), version_name);

Task<> write_and_update_keys(Conn conn, std::string_view bytes, int times) {
  for (int round = 0; round < times; ++round) {
    must(co_await conn.write(bytes));
    (void)tls::update_keys(conn);
  }
  must(conn.close_write());
}

Task<int> count_copies(Conn conn, std::string_view bytes) {
  for (int copies = 0;; ++copies) {
    const Result<Buffer> copy = co_await conn.read_exact(bytes.size());
    if (cause_of(copy) == Errc::eof || must(copy).view() != bytes) co_return copies;
    (void)tls::update_keys(conn);  // While our own writer waits for room.
  }
}

TEST_P(Hazard, BothEndsWrite100MegabytesWhileReadingAndUpdatingKeys) {
  constexpr int times = 100;
  const std::string_view megabyte = std::string_view(flood).substr(0, 1 << 20);
  const Layers ends = over_tcp();
  EXPECT_EQ(cause_of(tls::update_keys(ends.near)),
            is_tls_1_3() ? no_error : make_error_code(std::errc::operation_not_supported));
  auto there = runtime.go_on(0, write_and_update_keys(ends.near, megabyte, times));
  auto back = runtime.go_on(1, write_and_update_keys(ends.far, megabyte, times));
  auto arrived = runtime.go_on(0, count_copies(ends.far, megabyte));
  EXPECT_EQ(wait(runtime.go_on(1, count_copies(ends.near, megabyte))), times);
  EXPECT_EQ(wait(arrived), times);
  wait(there);
  wait(back);
}

TEST_P(Hazard, BytesThatHaveBeenReceivedNeedNoNewEvent) {
  const Layers ends = over_tcp();
  for (const char* record : {"ab", "cd", "ef"}) must(runtime.await(ends.near.write(record)));
  for (const char letter : std::string("abcdef")) {
    must(runtime.await(ends.far.readable()));
    EXPECT_EQ(runtime.await(read_exactly(ends.far, 1)), std::string(1, letter));
  }
}

TEST_P(Hazard, TrySelectSeesAtOnceThatAnIdleConnectionHasEnded) {
  const Layers ends = over_tcp();
  must(runtime.await(ends.far.write("last")));
  EXPECT_EQ(text_of(runtime.await(ends.near.read())), "last");
  ends.far.close();
  must(runtime.await(ends.raw.near.readable()));
  const auto ready = runtime.await(try_select(ends.near.readable()));
  ASSERT_TRUE(ready);
  EXPECT_TRUE(failed_with(Errc::eof, std::get<0>(*ready)));
}

Task<> handshakes_that_stall(tls::ClientContext client) {
  const auto server = leaf_server({.handshake_timeout = 7s});
  const Clock::time_point start = Clock::now();
  const ConnPair silent = co_await in_memory();
  const ConnPair slow = co_await in_memory();
  const ConnPair unanswered = co_await in_memory();
  std::array accepting = {go(tls::accept(silent.far, server)), go(tls::accept(slow.far, server))};
  auto connecting = go(tls::connect(unanswered.near, "localhost", client));

  const ConnPair healthy = co_await secure(in_memory(), client, server);
  EXPECT_EQ(Clock::now(), start);
  for (const char byte : std::string("\x16\x03\x01\x01\x01\x01")) {
    must(co_await slow.near.write(std::string_view(&byte, 1)));
    must(co_await sleep(1s));
  }
  for (auto& job : accepting) EXPECT_TRUE(failed_with(Errc::timeout, co_await job));
  EXPECT_EQ(Clock::now() - start, 7s);
  EXPECT_TRUE(failed_with(Errc::timeout, co_await connecting));
  EXPECT_EQ(Clock::now() - start, tls::default_handshake_timeout);

  go(echo(healthy.far));
  EXPECT_EQ(co_await ping(healthy.near, 1, 8), 1);
}

TEST_P(Hazard, AHandshakeThatStallsHoldsUpNobodyAndTimesOut) {
  run(handshakes_that_stall(client()), {.virtual_clock = true});
}

Task<> outlive_the_raw_deadline(tls::ClientContext client) {
  const ConnPair raw = co_await in_memory();
  raw.near.set_deadline(1s);
  const Handshakes ends = co_await shake_hands(raw, client, leaf_server());
  must(co_await sleep(2s));
  go(echo(must(ends.server)));
  EXPECT_EQ(co_await ping(must(ends.client), 1, 8), 1);
}

TEST_P(Hazard, ADeadlineThatWasSetForTheHandshakeEndsWithIt) {
  run(outlive_the_raw_deadline(client()), {.virtual_clock = true});
}

Task<> end_with_a_deaf_peer(tls::ClientContext client, std::string_view flood) {
  const Clock::time_point start = Clock::now();
  const ConnPair ignored = co_await secure(in_memory(), client, leaf_server());
  EXPECT_TRUE(failed_with(Errc::timeout, co_await ignored.far.finish(2s)));
  EXPECT_EQ(Clock::now() - start, 2s);

  // Here the alert cannot even be sent.
  const Layers full = co_await layers_over(in_memory(), client);
  EXPECT_TRUE(failed_with(Errc::timeout, co_await with_timeout(1s, full.far.write(flood))));
  full.far.close();
  EXPECT_NE(full.raw.far.queued_bytes(), 0U);
  must(co_await sleep(6s));
  EXPECT_EQ(full.raw.far.queued_bytes(), 0U);
  EXPECT_TRUE(failed_with(std::errc::connection_reset, co_await full.near.read()));
}

TEST_P(Hazard, APeerThatIgnoresOurCloseIsNotWaitedForLong) {
  run(end_with_a_deaf_peer(client(), flood), {.virtual_clock = true});
}

TEST_P(Hazard, AnEndWithNoAlertIsItsOwnErrorAndWhatCameBeforeCounts) {
  const Layers ends = over_tcp();
  must(runtime.await(ends.near.write("body")));
  must(ends.raw.near.close_write());
  EXPECT_TRUE(failed_with(tls::Errc::truncated, runtime.await(ends.far.read_exact(5))));
  EXPECT_EQ(text_of(runtime.await(ends.far.read_exact(4))), "body");
  for (int repeat = 0; repeat < 2; ++repeat) {
    const Result<Buffer> end = runtime.await(ends.far.read());
    ASSERT_TRUE(failed_with(tls::Errc::truncated, end));
    EXPECT_FALSE(end.error() == Errc::eof);
  }
}

TEST_P(Hazard, AfterAHalfCloseWithOrWithoutTheAlertTheWholeResponseArrives) {
  for (const bool with_alert : {true, false}) {
    const Layers ends = over_tcp();
    must(runtime.await(ends.near.write("request")));
    must((with_alert ? ends.near : ends.raw.near).close_write());
    EXPECT_EQ(runtime.await(read_exactly(ends.far, 7)), "request");
    EXPECT_FALSE(runtime.await(ends.far.read()));

    auto response = runtime.go(read_to_end(ends.near));
    must(runtime.await(ends.far.write(flood)));
    ends.far.close();
    EXPECT_TRUE(wait(response) == flood);
  }
}

TEST_P(Hazard, ALastMessageArrivesThoughInputIsUnread) {
  const Layers ends = over_tcp();
  auto uploading = runtime.park(ends.near.write(flood));
  must(runtime.await(ends.far.write("too large")));
  auto finishing = runtime.go(ends.far.finish(1h));
  EXPECT_EQ(runtime.await(read_to_end(ends.near)), "too large");
  must(wait(uploading));
  ends.near.close();
  must(wait(finishing));
}

Task<> fail_beside_a_healthy_connection(tls::ClientContext client) {
  const auto server = leaf_server();
  const ConnPair healthy = co_await secure(in_memory(), client, server);
  go(echo(healthy.far));
  for (int round = 0; round < 3; ++round) {
    const Handshakes ends =
        co_await shake_hands(co_await in_memory(), client, server, "other.test");
    EXPECT_TRUE(failed_with(tls::Errc::certificate_wrong_host, ends.client));
    EXPECT_EQ(ERR_peek_error(), 0U);
    // As other code on this thread might. A record that arrives in parts then has to be waited for.
    ERR_raise(ERR_LIB_SSL, SSL_R_BAD_LENGTH);
    EXPECT_TRUE(failed_with(Errc::timeout, co_await with_timeout(1s, healthy.near.read())));
    ERR_raise(ERR_LIB_SSL, SSL_R_BAD_LENGTH);
    EXPECT_EQ(co_await ping(healthy.near, 1, 70'000), 1);
  }
}

TEST_P(Hazard, OpenSslsErrorQueueLeaksNeitherInNorOut) {
  run(fail_beside_a_healthy_connection(client()), {.virtual_clock = true});
}

TEST_P(Hazard, AWriteThatTimesOutNeverLeavesHalfARecord) {
  const Layers ends = runtime.await(layers_over(in_memory(), client()));
  auto writing = runtime.park(ends.near.write(flood));  // The pipe fills inside the fourth record.
  ends.near.set_write_deadline(0s);
  const Result<void> cut = wait(writing);
  ASSERT_TRUE(failed_with(Errc::timeout, cut));

  ends.near.set_write_deadline({});
  must(ends.near.try_write("next"));
  ends.near.close();
  EXPECT_TRUE(runtime.await(read_to_end(ends.far)) ==
              flood.substr(0, cut.error().transferred()) + "next");
}

TEST_P(Hazard, WritesThatKeepTimingOutPileNothingUp) {
  const Layers ends = runtime.await(layers_over(in_memory(), client()));
  for (int round = 0; round < 10; ++round) {
    EXPECT_FALSE(runtime.await(with_timeout(1ms, ends.near.write(flood))));
  }
  EXPECT_LT(ends.raw.near.queued_bytes(), outbox_limit);
  ends.near.abort();
}

TEST_P(Hazard, ARecordThatWasTamperedWithEndsBothDirectionsAndTellsThePeer) {
  const Layers ends = over_tcp();
  must(runtime.await(ends.near.write("genuine")));
  must(runtime.await(ends.raw.near.write(std::string("\x17\x03\x03\x00\x40", 5) + noise(0x40))));
  EXPECT_EQ(text_of(runtime.await(ends.far.read())), "genuine");
  EXPECT_TRUE(failed_with(tls::Errc::protocol_violation, runtime.await(ends.far.read())));
  EXPECT_TRUE(failed_with(tls::Errc::protocol_violation, runtime.await(ends.far.write("x"))));
  for (int repeat = 0; repeat < 2; ++repeat) {
    EXPECT_TRUE(failed_with(tls::Errc::peer_alert, runtime.await(ends.near.read())));
  }
}

TEST_P(Hazard, ACloseAlertInTheClearIsNotAnEnd) {
  const Layers ends = over_tcp();
  must(runtime.await(ends.raw.near.write(std::string("\x15\x03\x03\x00\x02\x01\x00", 7))));
  EXPECT_TRUE(failed_with(tls::Errc::protocol_violation, runtime.await(ends.far.read())));
}

/// Each piece has been read before the next is written.
Task<> forward_in_pieces(Conn from, Conn to, unsigned largest) {
  std::mt19937 random(largest);
  std::string room(largest, '\0');
  while (const auto count = co_await from.read(std::span(room).first(1 + (random() % largest)))) {
    if (!co_await to.write(std::span(room).first(*count)) || !co_await sleep(1ns)) break;
  }
  to.close();
}

Task<ConnPair> splitting_transport(unsigned largest_piece) {
  const ConnPair left = co_await in_memory();
  const ConnPair right = co_await in_memory();
  go(forward_in_pieces(left.far, right.near, largest_piece));
  go(forward_in_pieces(right.near, left.far, largest_piece));
  ConnPair ends{left.near, right.far};
  co_return ends;
}

Task<> talk_in_pieces(tls::ClientContext client, unsigned largest_piece) {
  const ConnPair pair = co_await secure(splitting_transport(largest_piece), client, leaf_server());
  auto echoing = go(echo(pair.far));
  EXPECT_EQ(co_await ping(pair.near, 2, 17'000), 2);
  must(pair.near.close_write());
  co_await echoing;
  EXPECT_TRUE(failed_with(Errc::eof, co_await pair.far.read()));
}

TEST_P(Hazard, CiphertextMayBeSplitAnywhere) {
  for (const unsigned largest_piece : {1U, 7U, 300U, 20'000U}) {
    run(talk_in_pieces(client(), largest_piece), {.virtual_clock = true});
  }
}

/// A ticket holds the client's certificate, so a large one makes it span two records.
Task<> write_during_a_ticket() {
  std::string names = "DNS:first.test";
  while (names.size() < 24'000) names += ",DNS:" + std::string(60, 'x') + ".test";
  const auto client = trusting_client({.identity = test_root().issue({.names = names}).identity()});
  const auto server = leaf_server({.client_roots = test_root().as_roots()});
  const Layers ends = co_await layers_over(in_memory(), client, server);

  // It is taken out of the pipe, and put back in two parts.
  must(co_await sleep(1s));
  const std::string ticket = text_of(co_await ends.raw.near.read());
  must(co_await ends.raw.far.write(std::string_view(ticket).substr(0, 17'000)));
  EXPECT_TRUE(failed_with(Errc::timeout, co_await with_timeout(1s, ends.near.read())));
  auto writing = go(ends.near.write("hello"));
  must(co_await sleep(1s));
  must(co_await ends.raw.far.write(std::string_view(ticket).substr(17'000)));
  must(co_await writing);
  EXPECT_EQ(text_of(co_await ends.far.read()), "hello");
}

TEST(HazardOfTls13, AWriteGetsThroughWhileAMessageIsHalfReceivedAndNobodyReads) {
  run(write_during_a_ticket(), {.virtual_clock = true});
}

TEST_P(Hazard, SmallPiecesOfOneWriteShareARecord) {
  const Layers ends = runtime.await(layers_over(in_memory(), client()));
  const std::vector<std::string_view> pieces(100, "ab");
  must(runtime.await(ends.near.write(pieces)));
  EXPECT_LT(must(runtime.await(ends.raw.far.read())).size(), 240U);
}

}  // namespace
}  // namespace netpark::test
