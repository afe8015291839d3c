#include <gmock/gmock.h>

#include <chrono>
#include <csignal>
#include <sstream>
#include <string>

#include <netpark/websocket.hpp>

#include "cli/command.hpp"
#include "support/io_harness.hpp"

namespace netpark::test {
namespace {

using testing::EndsWith;
using testing::StartsWith;

class BenchServer : public testing::Test {
 protected:
  BenchServer() {
    std::string word;
    std::istringstream(server.read_output_line()) >> word >> word >> address;
  }

  /// The whole response.
  std::string ask(const std::string& method_and_target, const std::string& body = "") {
    const Conn conn = must(runtime.await(dial(address)));
    const std::string request = method_and_target +
                                " HTTP/1.0\r\nContent-Length: " + std::to_string(body.size()) +
                                "\r\n\r\n" + body;
    must(runtime.await(conn.write(request)));
    return runtime.await(read_to_end(conn));
  }

  ws::WebSocket open(const std::string& path) {
    return must(runtime.await(ws::dial("ws://" + address + path)));
  }

  std::string next_text(const ws::WebSocket& socket) {
    return std::string(must(runtime.await(socket.read())).view());
  }

  std::string say(const ws::WebSocket& socket, std::string_view text) {
    must(runtime.await(socket.write_text(text)));
    return next_text(socket);
  }

  cli::test::Command server{{NETPARK_BENCH_SERVER, "--listen", "127.0.0.1:0"}};
  std::string address;
  IoRuntime runtime;
};

TEST_F(BenchServer, GreetsAndEchoes) {
  EXPECT_THAT(ask("GET /"), EndsWith("\r\n\r\nHello, World!"));
  EXPECT_THAT(ask("POST /", "a body"), EndsWith("\r\n\r\na body"));
  EXPECT_EQ(say(open("/echo"), "a message"), "a message");
}

TEST_F(BenchServer, SpendsTheTimeThatItIsAskedTo) {
  for (const std::string route : {"GET /spin", "GET /block"}) {
    const auto start = std::chrono::steady_clock::now();
    EXPECT_THAT(ask(route + "?ms=30"), StartsWith("HTTP/1.1 200"));
    EXPECT_TRUE(std::chrono::steady_clock::now() - start >= std::chrono::milliseconds(30)) << route;
    EXPECT_THAT(ask(route + "?ms=-1"), StartsWith("HTTP/1.1 400"));
  }
}

TEST_F(BenchServer, PassesAMessageToAllInTheRoom) {
  const ws::WebSocket first = open("/room");
  EXPECT_EQ(say(first, "alone"), "alone");
  const ws::WebSocket second = open("/room");
  EXPECT_EQ(say(second, "together"), "together");
  EXPECT_EQ(next_text(first), "together");
}

TEST_F(BenchServer, SaysGoodbyeAndExitsWithZeroOnSigterm) {
  const ws::WebSocket member = open("/room");
  EXPECT_EQ(say(member, "here"), "here");
  server.send_signal(SIGTERM);
  EXPECT_EQ(cause_of(runtime.await(member.read())), Errc::eof);
  EXPECT_EQ(member.close_status().value_or(ws::CloseStatus{}).code, ws::going_away);
  must(runtime.await(member.close()));
  const cli::test::Outcome outcome = server.finish();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.errors, "");
}

}  // namespace
}  // namespace netpark::test
