#include <string>

#include <gmock/gmock.h>

#include <netpark/websocket/dial.hpp>

#include "http_client/scripted_server.hpp"
#include "websocket/crypto.hpp"

namespace netpark::test {
namespace {

const std::string switching = "HTTP/1.1 101 Switching Protocols\r\n";
const std::string upgrade = "Upgrade: websocket\r\n";
const std::string connection = "Connection: Upgrade\r\n";
const std::string accept = "Sec-WebSocket-Accept: $\r\n";
const std::string valid = switching + upgrade + connection + accept;

class Dial : public ScriptedTest {
 protected:
  /// Each `$` in `head` stands for the right `Sec-WebSocket-Accept`.
  Result<ws::WebSocket> answered_with(std::string head, const ws::DialOptions& options = {},
                                      const std::string& frames = "") {
    auto dialling = runtime.go(ws::dial(server.ws_url("/chat?a"), options));
    peer = server.accept();
    request = peer.read_head();
    constexpr std::string_view key_field = "Sec-WebSocket-Key: ";
    key = request.substr(request.find(key_field) + key_field.size(), 24);
    while (head.contains('$')) head.replace(head.find('$'), 1, ws::accept_for(key));
    peer.write(head + "\r\n" + frames);
    Result<ws::WebSocket> socket = wait(dialling);
    if (!socket) peer.await_end();
    return socket;
  }

  Peer peer;
  std::string request;
  std::string key;
};

TEST_F(Dial, TheRequestIsAHandshakeWithAFreshKey) {
  const ws::WebSocket socket =
      must(answered_with(valid, {.protocols = {"a", "b"}, .headers = {{"Origin", "null"}}}));
  EXPECT_EQ(request, "GET /chat?a HTTP/1.1\r\nHost: " + server.authority() +
                         "\r\nUser-Agent: netpark\r\nOrigin: null\r\n" + upgrade + connection +
                         "Sec-WebSocket-Key: " + key +
                         "\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: a, b\r\n\r\n");
  EXPECT_TRUE(ws::is_key(key));
  EXPECT_EQ(socket.protocol(), "");
  EXPECT_FALSE(socket.is_compressed());
  const std::string first_key = key;
  must(answered_with(valid));
  EXPECT_NE(key, first_key);
}

TEST_F(Dial, FramesThatComeWithThe101AreRead) {
  const ws::WebSocket socket = must(answered_with(valid, {}, "\x81\x03one\x81\x03t"));
  EXPECT_EQ(must(wait(socket.read())).view(), "one");
  peer.write("wo");
  EXPECT_EQ(must(wait(socket.read())).view(), "two");
}

TEST_F(Dial, CaseAndInterimResponsesDoNotMatter) {
  EXPECT_TRUE(
      succeeded(answered_with("HTTP/1.1 100 Continue\r\n\r\n" + switching +
                              "upgrade: WebSocket\r\nconnection: a, UPGRADE\r\n" + accept)));
}

TEST_F(Dial, ARefusalTellsItsStatusAndARedirectIsOne) {
  for (const int status : {200, 302, 401, 503}) {
    const auto socket =
        answered_with("HTTP/1.1 " + std::to_string(status) + " \r\nLocation: /\r\n");
    ASSERT_TRUE(failed_with(ClientErrc::upgrade_refused, socket));
    EXPECT_EQ(http::status_of(socket.error()), status);
  }
  EXPECT_EQ(http::status_of(Error(Errc::timeout)), std::nullopt);
}

TEST_F(Dial, A101ThatIsNoHandshakeFails) {
  for (const std::string& head :
       {switching + connection + accept, switching + upgrade + accept,
        switching + upgrade + connection, valid + accept, valid + "Upgrade: h2c\r\n",
        switching + "Upgrade: websocket, h2c\r\n" + connection + accept,
        switching + upgrade + "Connection: close\r\n" + accept,
        switching + upgrade + connection + "Sec-WebSocket-Accept: x$\r\n",
        "HTTP/1.0 101 \r\n" + upgrade + connection + accept}) {
    EXPECT_TRUE(failed_with(ClientErrc::invalid_upgrade, answered_with(head))) << head;
  }
}

TEST_F(Dial, OnlyOneSubprotocolThatWasOfferedPasses) {
  const auto choosing = [this](const std::string& name) {
    return answered_with(valid + "Sec-WebSocket-Protocol: " + name + "\r\n",
                         {.protocols = {"a", "b"}});
  };
  EXPECT_EQ(must(choosing("b")).protocol(), "b");
  for (const char* name : {"c", "A", "a, b", "", "a\r\nSec-WebSocket-Protocol: a"}) {
    EXPECT_TRUE(failed_with(ClientErrc::unexpected_protocol, choosing(name))) << name;
  }
}

TEST_F(Dial, OnlyTheCompressionThatWasOfferedPasses) {
  const auto choosing = [this](const std::string& extension, bool is_offered = true) {
    return answered_with(valid + "Sec-WebSocket-Extensions: " + extension + "\r\n",
                         {.socket = {.compression = is_offered}});
  };
  const std::string deflate = "permessage-deflate; server_no_context_takeover";
  EXPECT_TRUE(must(choosing(deflate + "; client_max_window_bits=8")).is_compressed());
  EXPECT_TRUE(failed_with(ClientErrc::unexpected_extension, choosing(deflate, false)));
  for (const std::string& extension :
       {std::string("other"), std::string("permessage-deflate"), deflate + "; unknown",
        deflate + "; server_no_context_takeover", deflate + "; client_max_window_bits",
        deflate + "; server_max_window_bits=16", deflate + ", other",
        deflate + "\r\nSec-WebSocket-Extensions: " + deflate}) {
    EXPECT_TRUE(failed_with(ClientErrc::unexpected_extension, choosing(extension))) << extension;
  }
}

TEST_F(Dial, BadOptionsFailBeforeItConnects) {
  const auto refuses = [this](ClientErrc cause, const ws::DialOptions& options) {
    return failed_with(cause, wait(ws::dial(server.ws_url(), options)));
  };
  EXPECT_TRUE(refuses(ClientErrc::invalid_protocols, {.protocols = {"a\r\nX: y"}}));
  EXPECT_TRUE(refuses(ClientErrc::invalid_protocols, {.protocols = {"a", "a"}}));
  EXPECT_TRUE(refuses(ClientErrc::invalid_header, {.headers = {{"sec-websocket-key", "x"}}}));
  EXPECT_TRUE(refuses(ClientErrc::invalid_header, {.headers = {{"Content-Length", "1"}}}));
  EXPECT_TRUE(failed_with(ClientErrc::unsupported_scheme, wait(ws::dial(server.url()))));
  EXPECT_TRUE(failed_with(ClientErrc::invalid_url, wait(ws::dial(server.ws_url("/a#b")))));
  EXPECT_FALSE(server.has_caller());
}

TEST_F(Dial, ASilentServerTimesOut) {
  EXPECT_TRUE(
      failed_with(Errc::timeout, wait(ws::dial(server.ws_url(), {.handshake_timeout = 20ms}))));
}

}  // namespace
}  // namespace netpark::test
