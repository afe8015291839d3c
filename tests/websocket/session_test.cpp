// A WebSocket on a pipe, with a virtual clock.

#include <array>
#include <random>
#include <stdexcept>
#include <string>

#include <gtest/gtest.h>

#include <netpark/base/buffer_pool.hpp>
#include <netpark/sync/select.hpp>
#include <netpark/websocket/broadcast.hpp>

#include "support/io_harness.hpp"
#include "websocket/deflate.hpp"
#include "websocket/deflate_offers.hpp"
#include "websocket/raw_frames.hpp"

namespace netpark::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using bits::binary;
using bits::deflated;
using bits::fin;
using bits::more;
using bits::text;

const std::string ping_frame = server_frame(fin | bits::ping, "");

std::string server_close(unsigned code, std::string_view reason = {}) {
  return server_frame(fin | bits::close, closing(code, reason));
}

std::string client_close(unsigned code, std::string_view reason = {}) {
  return client_frame(fin | bits::close, closing(code, reason));
}

std::string deflate(const std::string& message) {
  return std::string(ws::compress(message, 15).value().view());
}

void expect_on_every_split(const std::string& bytes, const Conversation& expected,
                           const ws::Options& options = {}) {
  for (const Pieces& pieces : every_split(bytes)) {
    const Conversation got = conversation_in(pieces, options);
    SCOPED_TRACE(testing::PrintToString(bytes) + " split at " + std::to_string(pieces[0].size()));
    ASSERT_EQ(got.heard, expected.heard);
    ASSERT_EQ(got.said, expected.said);
  }
}

void expect_fault(const std::string& bytes, unsigned code, const ws::Options& options = {}) {
  expect_on_every_split(bytes, {std::to_string(code), server_close(code)}, options);
}

TEST(WebSocketDecoding, JoinsFragmentsAroundControlFrames) {
  const std::string longer(130, '\xFF');
  expect_on_every_split(client_frame(fin | text, "") + client_frame(text, "a\xF0\x9F") +
                            client_frame(fin | bits::ping, "?") + client_frame(more, "") +
                            client_frame(fin | bits::pong, "!") +
                            client_frame(fin | more, "\x98\x80z") +
                            client_frame(fin | binary, longer) + client_close(4000, "bye") +
                            client_frame(fin | text, "late"),
                        {"T[]T[a\xF0\x9F\x98\x80z]B[" + longer + "]4000bye",
                         server_frame(fin | bits::pong, "?") + server_close(4000)});
}

TEST(WebSocketDecoding, TellsHowItEnded) {
  expect_on_every_split(client_frame(fin | bits::close, ""),
                        {"1005", server_frame(fin | bits::close, "")});
  expect_on_every_split(client_frame(text, "cut"), {"1006", ""});
}

TEST(WebSocketDecoding, RefusesBreachesOfTheProtocol) {
  for (const std::string& bytes : {
           server_frame(fin | text, "unmasked"),
           client_frame(fin | 0x20 | text, ""),
           client_frame(fin | 0x10 | text, ""),
           client_frame(fin | deflated | text, ""),
           client_frame(fin | 3, ""),
           client_frame(fin | 11, ""),
           client_frame(fin | more, "nothing before"),
           client_frame(text, "a") + client_frame(fin | text, "b"),
           client_frame(bits::ping, ""),
           client_frame(fin | bits::ping, std::string(126, 'x')),
           client_frame(fin | bits::close, "x"),
           "\x82\xFF\x80\0\0\0\0\0\0\0"s,
       }) {
    expect_fault(bytes, 1002);
  }
  for (const unsigned code : {0U, 999U, 1004U, 1005U, 1006U, 1015U, 2999U, 5000U}) {
    expect_fault(client_close(code), 1002);
  }
}

TEST(WebSocketDecoding, RefusesTextThatIsNotUtf8AsSoonAsThatShows) {
  for (const char* bad : {"\x80", "\xC0", "\xE0\x9F", "\xED\xA0", "\xF0\x8F", "\xF4\x90", "\xF5",
                          "\xC3z", "0123456789abcdef\xFF"}) {
    expect_fault(client_frame(fin | text, bad), 1007);
    expect_fault(client_frame(text, bad), 1007);
    expect_fault(client_close(1000, bad), 1007);
  }
  expect_fault(client_frame(text, "\xE2\x82") + client_frame(fin | more, ""), 1007);
  expect_fault(client_frame(text, "\xE2") + client_frame(more, "ab"), 1007);
}

TEST(WebSocketDecoding, LimitsAMessageByItsHeaders) {
  const ws::Options options{.max_message = 4};
  const std::string start = client_frame(binary, "ab");
  expect_on_every_split(client_frame(fin | text, "abcd") + start + client_frame(fin | more, "cd"),
                        {"T[abcd]B[abcd]1006", ""}, options);
  expect_fault(client_frame(fin | text, "abcde").substr(0, 6), 1009, options);
  expect_fault(start + client_frame(more, "cde"), 1009, options);
  EXPECT_EQ(conversation_in({"\x82\xFF" + big_endian(16 << 20, 8) + "mask"}).heard, "1006");
  expect_fault("\x82\xFF" + big_endian((16 << 20) + 1, 8) + "mask", 1009);
}

TEST(WebSocketDecoding, GivesBackRandomMessagesInRandomPieces) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    const std::string message = noise(random() % 200'000, seed);
    std::string bytes;
    for (const std::string_view part : split(message, 100, 1 + (random() % 90'000))) {
      bytes += client_frame(bytes.empty() ? binary : more, part);
    }
    bytes += client_frame(fin | more, "");
    const Pieces pieces = split(bytes, 1 + (random() % 20), 500 + (random() % 20'000));
    EXPECT_TRUE(conversation_in(pieces).heard == "B[" + message + "]1006") << seed;
  }
}

TEST(WebSocketCompression, ReadsTheExamplesOfItsRfc) {
  const auto whole = [](const std::string& bytes) {
    return client_frame(fin | deflated | text, bytes);
  };
  expect_on_every_split(
      client_frame(deflated | text, "\xF2\x48\xCD") + client_frame(fin | more, "\xC9\xC9\x07\0"s) +
          whole("\0\x05\0\xFA\xFFHello\0"s) + whole("\xF3\x48\xCD\xC9\xC9\x07\0\0"s) +
          whole("\xF2\x48\x05\0\0\0\xFF\xFF\xCA\xC9\xC9\x07\0"s) + whole("\0"s) + whole("") +
          client_frame(fin | text, "plain"),
      {"T[Hello]T[Hello]T[Hello]T[Hello]T[]T[]T[plain]1006", ""}, {.compression = true});
}

TEST(WebSocketCompression, RefusesBadData) {
  const ws::Options options{.compression = true};
  expect_fault(client_frame(fin | deflated | text, deflate(std::string(200, '\xFF'))), 1007,
               options);
  expect_fault(client_frame(fin | deflated | binary, "\xFF\xFF"), 1007, options);
  expect_fault(client_frame(fin | deflated | binary, "\0\x20\0\xDF\xFFshort"s), 1007, options);
  expect_fault(client_frame(text, "") + client_frame(deflated | more, ""), 1002, options);
  expect_fault(client_frame(fin | deflated | bits::ping, ""), 1002, options);
  // It refers to the message before, which may be another connection's.
  EXPECT_TRUE(ws::decompress("\xF2\x48\xCD\xC9\xC9\x07\0"s, 100).has_value());
  EXPECT_FALSE(ws::decompress("\xF2\0\x11\0\0"s, 100).has_value());
}

TEST(WebSocketCompression, LimitsTheInflatedSize) {
  const ws::Options options{.max_message = 100'000, .compression = true};
  const auto heard = [&options](std::size_t size) {
    const std::string bomb = deflate(std::string(size, 'x'));
    EXPECT_LT(bomb.size(), options.max_message);
    return conversation_in({client_frame(fin | deflated | text, bomb)}, options).heard;
  };
  EXPECT_TRUE(heard(100'000) == "T[" + std::string(100'000, 'x') + "]1006");
  EXPECT_EQ(heard(100'001), "1009");
  EXPECT_EQ(heard(16 << 20), "1009");
}

TEST(WebSocketCompression, TakesTheFirstOfferThatItCan) {
  const auto window_for = [](const std::string& offers) {
    const http::Headers request = {{ws::extensions_field, offers}};
    const auto answer = ws::answer_deflate_offers(ws::extensions_in(request).value());
    return answer ? int{answer->window_bits} : 0;
  };
  const std::string name = "permessage-deflate";
  EXPECT_EQ(window_for(name + "; client_max_window_bits"), 15);
  EXPECT_EQ(window_for("other, " + name + "; x, " + name + ";server_max_window_bits=\"10\""), 10);
  EXPECT_EQ(window_for(name + R"( ; server_max_window_bits = "1\2")"), 12);
  for (const char* bad :
       {"; server_max_window_bits", "; server_max_window_bits=8", "; server_max_window_bits=16",
        "; client_max_window_bits=09", "; server_no_context_takeover=1",
        "; client_no_context_takeover; client_no_context_takeover"}) {
    EXPECT_EQ(window_for(name + bad), 0) << bad;
  }
}

TEST(WebSocketCompression, GivesUpOnlyOnWhatIsRandomThroughout) {
  for (const std::size_t size : {256U, 511U, 4096U, 100'001U}) {
    EXPECT_FALSE(ws::compress(noise(size), 15).has_value()) << size;
  }
  const std::string half = noise(50'000);
  const std::string blank(half.size(), ' ');
  std::string counter;
  for (int count = 0; count < 50'000; ++count) counter += static_cast<char>(count);
  for (const std::string& message : {half + blank, blank + half, counter}) {
    EXPECT_LT(deflate(message).size(), message.size() * 2 / 3);
  }
}

Task<> idle_after_compressed_echoes() {
  const std::string message(100'000, 'x');
  const std::string frame = client_frame(fin | deflated | text, deflate(message));
  const std::string echoed = server_frame(fin | deflated | text, deflate(message));
  const std::size_t before = buffer_pool_stats().buffers_in_use;
  std::vector<std::pair<ws::WebSocket, Conn>> connections;
  for (int count = 0; count < 100; ++count) {
    const auto& [socket, peer] = connections.emplace_back(websocket_on_pipe({.compression = true}));
    go(feed(peer, split(frame, 20)));
    must(co_await socket.write(must(co_await socket.read())));
    EXPECT_EQ(co_await read_exactly(peer, echoed.size()), echoed);
  }
  EXPECT_EQ(buffer_pool_stats().buffers_in_use, before);
}

TEST(WebSocketCompression, LeavesAnIdleConnectionNoBuffer) {
  in_virtual_time(idle_after_compressed_echoes());
}

Task<> write_each_kind() {
  const auto [socket, peer] = websocket_on_pipe();
  for (const std::size_t size : {0U, 125U, 126U, 65'535U, 65'536U}) {
    const std::string payload = noise(size);
    must(co_await socket.write_binary(payload));
    const std::string frame = server_frame(fin | binary, payload);
    EXPECT_TRUE(co_await read_exactly(peer, frame.size()) == frame) << size;
  }
  EXPECT_EQ(cause_of(co_await socket.write_text("\xFF")), Errc::invalid_frame);
  EXPECT_EQ(cause_of(socket.try_write(ws::Type::text, "\xFF")), Errc::invalid_frame);
  EXPECT_EQ(cause_of(ws::Broadcast().publish_text("\xFF")), Errc::invalid_frame);
  must(socket.try_write(ws::Type::text, "a"));
  EXPECT_EQ(co_await read_exactly(peer, 3), server_frame(fin | text, "a"));
}

TEST(WebSocket, WritesEachLengthAndOnlyValidText) { in_virtual_time(write_each_kind()); }

Task<> read_in_select() {
  const auto [socket, peer] = websocket_on_pipe();
  const std::string bytes = client_frame(text, "one, ") + client_frame(fin | bits::ping, "") +
                            client_frame(fin | more, "two");
  go(feed(peer, split(bytes, 1, 1), 10ms));
  for (int losses = 0;; ++losses) {
    const auto first = co_await select(socket.read(), sleep(3ms));
    if (first.index() == 1) continue;
    EXPECT_EQ(must(std::get<0>(first)).view(), "one, two");
    EXPECT_GT(losses, 50);
    break;
  }
  EXPECT_EQ(co_await read_exactly(peer, 2), server_frame(fin | bits::pong, ""));
  EXPECT_EQ(socket.control_frames_received(), 1U);
}

TEST(WebSocket, AReadThatLosesASelectLosesNothing) { in_virtual_time(read_in_select()); }

Task<> answer_pings(Conn peer, int count) {
  const std::string pong = client_frame(fin | bits::pong, "");
  while (count-- != 0) {
    EXPECT_EQ(co_await read_exactly(peer, 2), ping_frame);
    must(co_await peer.write(pong));
  }
}

Task<Clock::duration> time_until_dropped(int pongs, Clock::duration patience) {
  const auto [socket, peer] = websocket_on_pipe();
  const Clock::time_point start = Clock::now();
  go(answer_pings(peer, pongs));
  while (!socket.close_status()) {
    EXPECT_EQ(cause_of(co_await with_timeout(patience, socket.read())), Errc::timeout);
  }
  EXPECT_EQ(socket.close_status()->code, ws::abnormal_closure);
  co_return Clock::now() - start;
}

TEST(WebSocket, DropsAPeerThatIgnoresAPingHoweverShortTheReads) {
  EXPECT_EQ(in_virtual_time(time_until_dropped(0, 1h)), 40s);
  EXPECT_EQ(in_virtual_time(time_until_dropped(0, 3s)), 40s);
  EXPECT_EQ(in_virtual_time(time_until_dropped(3, 1h)), 160s);
}

Task<> read_all(ws::WebSocket socket) {
  while (co_await socket.read()) {
  }
}

Task<> chatter(Conn peer) {
  const std::string frame = client_frame(fin | text, "still here");
  while (co_await sleep(1s)) {
    if (!co_await peer.write(frame)) break;
  }
}

Task<std::string> take_slowly(Conn peer) {
  std::string received;
  while (const Result<Buffer> piece = co_await peer.read()) {
    received += piece->view();
    (void)co_await sleep(10s);
  }
  co_return received;
}

Task<std::error_code> write_to_a_talker(bool listens) {
  const auto [socket, peer] = websocket_on_pipe();
  go(read_all(socket));
  go(chatter(peer));
  if (listens) go(take_slowly(peer));
  const std::string large = noise(flood_size);
  must(co_await socket.write_binary(large));
  co_return cause_of(co_await with_timeout(1h, socket.write_text("waits")));
}

Task<> write_to_talkers() {
  const Clock::time_point start = Clock::now();
  EXPECT_EQ(co_await write_to_a_talker(false), Errc::timeout);
  EXPECT_LE(Clock::now() - start, 120s);
  EXPECT_EQ(co_await write_to_a_talker(true), no_error);
}

TEST(WebSocket, AWriteTimesOutByWhatThePeerTakesAndNotWhatItSends) {
  in_virtual_time(write_to_talkers());
}

Task<> ping_without_reading(Deadline write_deadline) {
  const auto [socket, peer] = websocket_on_pipe();
  socket.conn().set_write_deadline(write_deadline);
  go(read_all(socket));
  const std::string flood = client_frame(fin | bits::ping, std::string(125, 'x'));
  for (int count = 0; count < 6000; ++count) must(co_await peer.write(flood));
  const std::string last = client_frame(fin | bits::ping, "last");
  must(co_await peer.write(last));
  (void)co_await sleep(1ms);
  EXPECT_LE(socket.conn().queued_bytes(), outbox_limit + flood.size());
  const std::string pong = server_frame(fin | bits::pong, "last");
  EXPECT_EQ(cause_of(co_await peer.read_until(pong)), no_error);
}

TEST(WebSocket, AFloodOfPingsIsBoundedAndTheLastIsAnswered) {
  in_virtual_time(ping_without_reading({}));
  in_virtual_time(ping_without_reading(Clock::time_point()));
}

Task<> close_behind_a_backlog(bool is_answered) {
  const auto [socket, peer] = websocket_on_pipe();
  const std::string large = noise(flood_size);
  const std::string reason(122, 'r');
  const Clock::time_point start = Clock::now();
  must(co_await socket.write_binary(large));
  Job<Result<void>> closed = go(socket.close(4001, reason + "\xC3\xA9"));
  const std::string expected = server_frame(fin | binary, large) + server_close(4001, reason);
  EXPECT_TRUE(co_await read_exactly(peer, expected.size()) == expected);
  EXPECT_EQ(cause_of(co_await socket.write_text("late")), std::errc::broken_pipe);
  const std::string answer = client_frame(fin | text, "discarded") + client_close(4001);
  if (is_answered) go(feed(peer, {answer}));
  EXPECT_EQ(cause_of(co_await closed), is_answered ? no_error : make_error_code(Errc::timeout));
  EXPECT_LE(Clock::now() - start, is_answered ? 1s : 5s);
  EXPECT_EQ(co_await read_to_end(peer), "");
}

TEST(WebSocket, ACloseFollowsWhatIsQueuedAndWaitsABoundedTime) {
  in_virtual_time(close_behind_a_backlog(true));
  in_virtual_time(close_behind_a_backlog(false));
  EXPECT_THROW((void)ws::WebSocket().close(ws::abnormal_closure), std::invalid_argument);
}

Task<> end_with_a_large_message() {
  const auto [socket, peer] = websocket_on_pipe();
  const std::string large = noise(flood_size);
  must(co_await socket.write_binary(large));
  go(ws::detail::end_session(socket, nullptr));
  const std::string received = co_await take_slowly(peer);
  EXPECT_TRUE(received == server_frame(fin | binary, large) + server_close(1000));
}

TEST(WebSocket, ASessionsLastMessageReachesASlowPeer) {
  in_virtual_time(end_with_a_large_message());
}

Task<> publish_past_a_slow_member() {
  const ws::Broadcast room({.backlog = 100'000});
  const auto [quick, quick_peer] = websocket_on_pipe();
  const auto [slow, slow_peer] = websocket_on_pipe();
  const ws::Broadcast::Member first = room.join(quick);
  const ws::Broadcast::Member second = room.join(slow);
  EXPECT_EQ(room.publish_binary("not for the first", &first), 1U);
  std::string all = server_frame(fin | binary, "not for the first");
  for (unsigned count = 0; count < 30; ++count) {
    const std::string payload = noise(10'000, count);
    const std::string frame = server_frame(fin | binary, payload);
    room.publish_binary(payload);
    EXPECT_TRUE(co_await read_exactly(quick_peer, frame.size()) == frame);
    if (second.missed() == 0) all += frame;
  }
  EXPECT_TRUE(co_await read_to_end(slow_peer) == all + server_close(1013, "too slow"));
}

TEST(WebSocketBroadcast, ASlowMemberGetsAnUnbrokenPrefixAndIsToldWhy) {
  in_virtual_time(publish_past_a_slow_member());
}

Task<> publish_to_each_kind_of_member() {
  const auto [plain, plain_peer] = websocket_on_pipe();
  const auto [inflating, inflating_peer] = websocket_on_pipe({.compression = true});
  const auto [near, narrow_peer] = pipe();
  const ws::WebSocket narrow = ws::detail::open_as_server(near, {.window_bits = 9});
  const ws::Broadcast room;
  const std::array members = {room.join(plain), room.join(inflating), room.join(narrow)};
  EXPECT_EQ(room.size(), 3U);

  const std::string message(2000, 'x');
  EXPECT_EQ(must(room.publish_text(message, &members[1])), 2U);
  EXPECT_EQ(must(room.publish_text(message)), 3U);
  EXPECT_EQ(room.publish_binary("short"), 3U);
  const std::string last = server_frame(fin | binary, "short");
  const std::string large = server_frame(fin | text, message) + server_frame(fin | text, message);
  for (const Conn& peer : {plain_peer, narrow_peer}) {
    EXPECT_EQ(co_await read_exactly(peer, large.size() + last.size()), large + last);
  }
  const std::string small = server_frame(fin | deflated | text, deflate(message));
  EXPECT_EQ(co_await read_exactly(inflating_peer, small.size() + last.size()), small + last);
}

TEST(WebSocketBroadcast, CompressesForTheMembersThatCanTakeIt) {
  in_virtual_time(publish_to_each_kind_of_member());
}

}  // namespace
}  // namespace netpark::test
