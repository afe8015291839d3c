// The handshake, and WebSockets on real sockets and several workers.

#include <array>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <netpark/base/buffer_pool.hpp>
#include <netpark/websocket/broadcast.hpp>
#include <netpark/websocket/dial.hpp>
#include <netpark/websocket/upgrade.hpp>

#include "http/raw_client.hpp"
#include "websocket/raw_frames.hpp"

namespace netpark::test {
namespace {

using namespace std::chrono_literals;
using bits::fin;

const std::string asks = "Upgrade: WebSocket\r\nConnection: keep-alive, Upgrade\r\n";
const std::string version = "Sec-WebSocket-Version: 13\r\n";
const std::string key = "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n";

std::string handshake(const std::string& fields = "") {
  return raw_request("GET /", asks + version + key + fields);
}

Task<> echo_messages(ws::WebSocket socket) {
  while (Result<ws::Message> message = co_await socket.read()) {
    if (message->view() == "throw") throw std::runtime_error("it was asked to");
    if (message->view() == "return" || !co_await socket.write(std::move(*message))) break;
  }
}

struct RawFrame {
  unsigned first;
  std::string payload;
};

/// Its payload is below 64 KiB.
RawFrame read_frame(const RawClient& client) {
  const auto byte = [](char letter) { return unsigned{static_cast<unsigned char>(letter)}; };
  const std::string start = client.read(2);
  unsigned size = byte(start[1]);
  if (size == 126) {
    const std::string length = client.read(2);
    size = byte(length[0]) << 8 | byte(length[1]);
  }
  return {byte(start[0]), client.read(size)};
}

void expect_echo(const RawClient& client, const std::string& payload) {
  client.send(client_frame(fin | bits::binary, payload));
  const std::string frame = server_frame(fin | bits::binary, payload);
  EXPECT_TRUE(client.read(frame.size()) == frame);
}

class WebSocketServer : public RawServerTest {
 protected:
  RawClient open(const std::string& fields = "") {
    const RawClient client = connect();
    EXPECT_EQ(client.ask(handshake(fields)).status(), 101);
    return client;
  }
  int status_of(const std::string& request) { return connect().ask(request).status(); }

  void write_from_many_tasks_and_close();
};

TEST_F(WebSocketServer, ShakesHandsAndKeepsAFrameThatCameWithTheRequest) {
  start(ws::handler(echo_messages));
  const RawClient client = connect();
  const RawReply reply = client.ask(handshake("Sec-WebSocket-Extensions: permessage-deflate\r\n") +
                                    client_frame(fin | bits::text, "early"));
  EXPECT_TRUE(reply.has("Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo="));
  EXPECT_TRUE(reply.has("Connection: Upgrade") && reply.has("Upgrade: websocket"));
  EXPECT_FALSE(reply.head.contains("Extensions") || reply.head.contains("Content-Length"));
  EXPECT_EQ(read_frame(client).payload, "early");
  expect_echo(client, noise(16 << 20));
  client.send(client_frame(fin | bits::close, closing(1000)));
  EXPECT_EQ(client.rest(), server_frame(fin | bits::close, closing(1000)));
}

TEST_F(WebSocketServer, RefusesWhatIsNoHandshake) {
  start(ws::handler(echo_messages));
  EXPECT_EQ(status_of(raw_request("GET /")), 426);
  EXPECT_EQ(status_of(raw_request("POST /", asks + version + key)), 405);
  EXPECT_EQ(status_of(raw_request("GET /", asks + version)), 400);
  EXPECT_EQ(status_of(raw_request("GET /", asks + version + "Sec-WebSocket-Key: abc=\r\n")), 400);
  EXPECT_EQ(status_of("GET / HTTP/1.0\r\n" + asks + version + key + "\r\n"), 426);
  EXPECT_EQ(status_of(handshake("Content-Length: 1\r\n") + 'x'), 400);
  const RawReply old =
      connect().ask(raw_request("GET /", asks + key + "Sec-WebSocket-Version: 8\r\n"));
  EXPECT_TRUE(old.has("Sec-WebSocket-Version: 13") && old.has("Connection: Upgrade"));
}

TEST_F(WebSocketServer, RefusesFieldsThatBreakTheGrammar) {
  start(ws::handler(echo_messages));
  EXPECT_EQ(status_of(handshake(key)), 400);
  EXPECT_EQ(status_of(handshake(version)), 426);
  EXPECT_EQ(status_of(handshake("Sec-WebSocket-Protocol: one, and two\r\n")), 400);
  const auto status_for = [this](const std::string& extensions) {
    return status_of(handshake("Sec-WebSocket-Extensions: " + extensions + "\r\n"));
  };
  for (const char* good : {"", "a,,b", R"(a; b; c = d; e="\f")"}) {
    EXPECT_EQ(status_for(good), 101) << good;
  }
  for (const char* bad : {"a b", ";a", "a;", "a;;b", "a; b=", "a; =b", "a; b=c=d", R"(a; b="")",
                          R"(a; b="c)", R"(a; b="c\")", R"(a; b=", permessage-deflate, ")"}) {
    EXPECT_EQ(status_for(bad), 400) << bad;
  }
}

TEST(WebSocketUrl, HasNoFragment) {
  const Listener listener = must(listen("127.0.0.1:0"));
  const auto socket = run(ws::dial("ws://" + listener.address().to_string() + "/?room=#1"));
  EXPECT_EQ(cause_of(socket), http::ClientErrc::invalid_url);
}

TEST_F(WebSocketServer, RefusesAForeignOriginUnlessItIsAllowed) {
  start(ws::handler(echo_messages, {.allowed_origins = {"https://friend.test/"}}));
  for (const std::string origin : {"http://here", "https://HERE:443", "https://friend.test"}) {
    EXPECT_EQ(status_of(handshake("Origin: " + origin + "\r\n")), 101) << origin;
  }
  for (const std::string origin :
       {"null", "", "http://here:81", "http://here.test", "http://nothere", "http://friend.test",
        "https://friend.test.test", "http://here\r\nOrigin: http://there"}) {
    EXPECT_EQ(status_of(handshake("Origin: " + origin + "\r\n")), 403) << origin;
  }
}

TEST_F(WebSocketServer, AgreesOnAProtocolAndCompression) {
  const auto tell = [](ws::WebSocket socket) -> Task<> {
    const std::string terms = socket.protocol() + (socket.is_compressed() ? "+deflate" : "");
    must(co_await socket.write_text(terms));
  };
  start(ws::handler(tell, {.socket = {.compression = true}, .protocols = {"v2", "v1"}}));
  const RawClient client = connect();
  const RawReply reply = client.ask(handshake(
      "Sec-WebSocket-Protocol: v1, v2\r\nSec-WebSocket-Extensions: permessage-deflate\r\n"));
  EXPECT_TRUE(reply.has("Sec-WebSocket-Protocol: v2"));
  EXPECT_TRUE(reply.head.contains("server_no_context_takeover; client_no_context_takeover"));
  EXPECT_EQ(read_frame(client).payload, "v2+deflate");
  EXPECT_EQ(read_frame(open("Sec-WebSocket-Protocol: V2\r\n")).payload, "");
}

TEST_F(WebSocketServer, ClosesWithTheCodeThatFits) {
  options.grace = 1h;
  start(ws::handler(echo_messages));
  const auto code_after = [this](const std::string& message) {
    const RawClient client = open();
    client.send(client_frame(fin | bits::text, message));
    return read_frame(client).payload;
  };
  EXPECT_EQ(code_after("return"), closing(1000));
  EXPECT_EQ(code_after("throw"), closing(1011));
  const RawClient client = open();
  stop();  // It does not answer, which holds nothing up for long.
  EXPECT_EQ(client.rest(), server_frame(fin | bits::close, closing(1001)));
  EXPECT_TRUE(logged().contains("it was asked to"));
}

TEST_F(WebSocketServer, APeerThatIsStillSendingGetsTheCloseFrame) {
  start(ws::handler(echo_messages, {.socket = {.max_message = 100}}));
  const RawClient client = open();
  client.send(client_frame(fin | bits::binary, noise(flood_size)));
  EXPECT_EQ(client.rest(), server_frame(fin | bits::close, closing(1009)));
}

TEST_F(WebSocketServer, HttpTimeoutsNoLongerApply) {
  options.header_timeout = options.idle_timeout = 300ms;
  options.body_timeout = options.write_timeout = options.half_close_timeout = 1ms;
  start(ws::handler(echo_messages));
  const RawClient client = open();
  for (int round = 0; round < 2; ++round) EXPECT_EQ(connect().rest(), "");
  expect_echo(client, noise(flood_size));
}

TEST_F(WebSocketServer, NothingOfTheRequestStaysInMemory) {
  const auto token = std::make_shared<int>();
  start([&token](http::Request& request) {
    request.attach(token);
    return ws::upgrade(request, echo_messages);
  });
  const std::size_t before = buffer_pool_stats().buffers_in_use;
  const RawClient client = open("Cookie: " + std::string(30'000, 'c') + "\r\n");
  expect_echo(client, "hello");
  EXPECT_EQ(token.use_count(), 1);
  EXPECT_TRUE(eventually([before] { return buffer_pool_stats().buffers_in_use == before; }));
}

/// The first byte says who has sent it, and the rest follows from its number.
std::string numbered(char sender, unsigned number) {
  return sender + noise(number * 397 % 9000, number);
}

Task<> write_until_closed(ws::WebSocket socket, char sender) {
  for (unsigned number = 0;; ++number) {
    const std::string payload = numbered(sender, number);
    if (!co_await socket.write_binary(payload)) break;
  }
}

Task<> publish_until_closed(ws::WebSocket socket, char sender) {
  const ws::Broadcast room({.backlog = SIZE_MAX});
  const ws::Broadcast::Member member = room.join(socket);
  for (unsigned number = 0; number < 100; ++number) {
    if (room.publish_binary(numbered(sender, number)) == 0) break;
    if (!co_await yield()) break;
  }
}

Task<> crowd(ws::WebSocket socket) {
  std::array jobs = {
      go_on(0, write_until_closed(socket, 0)), go_on(1, write_until_closed(socket, 1)),
      go_on(0, publish_until_closed(socket, 2)), go_on(1, publish_until_closed(socket, 3))};
  (void)co_await socket.read();
  Job<> reader = go_on(1, echo_messages(socket));
  std::array closers = {go_on(0, socket.close(4000, {}, 30s)),
                        go_on(1, socket.close(4000, {}, 30s))};
  for (Job<Result<void>>& closer : closers) EXPECT_EQ(cause_of(co_await closer), no_error);
  for (Job<>& job : jobs) co_await job;
  co_await reader;
}

void WebSocketServer::write_from_many_tasks_and_close() {
  options.grace = 30s;
  start(ws::handler(crowd, {.socket = {.ping_interval = 1h}}));
  for (int round = 0; round < 3; ++round) {
    const RawClient client = open();
    std::array<unsigned, 4> next{};
    RawFrame frame = read_frame(client);
    for (int count = 0; frame.first != (fin | bits::close); frame = read_frame(client), ++count) {
      if (count < 100 && count % 5 == 0) client.send(client_frame(fin | bits::ping, "ping"));
      if (count == 100) client.send(client_frame(fin | bits::text, "enough"));
      if (frame.first == (fin | bits::pong) && frame.payload == "ping") continue;
      ASSERT_EQ(frame.first, fin | bits::binary);
      const char sender = frame.payload.at(0);
      ASSERT_TRUE(frame.payload == numbered(sender, next.at(static_cast<unsigned char>(sender))++));
    }
    EXPECT_EQ(frame.payload, closing(4000));
    client.send(client_frame(fin | bits::close, frame.payload));
    EXPECT_EQ(client.rest(), "");
  }
}

TEST_F(WebSocketServer, FramesOfManyTasksNeverInterleave) { write_from_many_tasks_and_close(); }

TEST_F(WebSocketServer, FramesOfManyTasksNeverInterleaveOverTls) {
  options.tls = leaf_server();
  write_from_many_tasks_and_close();
}

}  // namespace
}  // namespace netpark::test
