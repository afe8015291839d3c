// The chat room, the proxy and the key-value server, as their clients see them.

#include <csignal>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include <netpark/net/dial.hpp>

#include "examples/running_example.hpp"
#include "support/io_harness.hpp"

namespace netpark::test {
namespace {

using cli::test::Command;
using cli::test::Socket;

void expect_next(const Socket& socket, std::string_view text) {
  EXPECT_EQ(socket.read(text.size()), text);
}

void expect_clean_exit(RunningExample& example) {
  const auto outcome = example.stop(SIGTERM);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.errors, "");
}

Socket join(const RunningExample& room, const std::string& name) {
  Socket client = room.connect();
  client.write(name + "\r\n");
  expect_next(client, "* " + name + " has joined\n");
  return client;
}

TEST(Chat, EveryoneHearsEveryLineInOrder) {
  RunningExample room("chat");
  const Socket ann = join(room, "ann");
  const Socket bob = join(room, "bob");
  expect_next(ann, "* bob has joined\n");

  std::string said;
  std::string heard;
  for (int line = 0; line < 500; ++line) {
    said += std::to_string(line) + "\x1b\n";
    heard += "<bob> " + std::to_string(line) + "\n";
  }
  bob.write(said + "/count\n");
  expect_next(bob, heard + "* 2 here\n");
  bob.close_write();
  expect_next(ann, heard + "* bob has left\n");
  expect_clean_exit(room);
}

TEST(Chat, DropsControlCharactersAndKeepsOtherText) {
  const RunningExample room("chat");
  const Socket ann = join(room, "ann");
  ann.write("\xc2\x9b[ \xc2\xc2\x9b\x9b[ \xc2\x1b\x9b[ \xc2\xa3\xc3\x9b\n");
  expect_next(ann, "<ann> [ [ [ \xc2\xa3\xc3\x9b\n");
}

TEST(Chat, ALineThatIsTooLongEndsOnlyItsConnection) {
  RunningExample room("chat");
  const Socket ann = join(room, "ann");
  const Socket bob = join(room, "bob");
  bob.write(std::string(2000, 'x') + '\n');
  bob.drain();
  expect_next(ann, "* bob has joined\n* bob has left\n");
  expect_clean_exit(room);
}

TEST(Proxy, CarriesARequestItsEndAndTheReply) {
  const std::string request = noise(flood_size);
  const cli::test::ScriptedServer upstream([&](const Socket& client) {
    const std::string whole = client.read(request.size());
    client.drain();
    client.write(whole);
  });
  Command proxy({path_of_example("proxy"), "127.0.0.1:0", upstream.address()});
  const Socket client = Socket::connected_to(proxy.read_output_line());
  client.write(request);
  client.close_write();
  EXPECT_TRUE(client.read(request.size()) == request);
  EXPECT_EQ(client.read(1), "");
  proxy.send_signal(SIGTERM);
  EXPECT_EQ(proxy.finish().status, 0);
}

TEST(Proxy, HangsUpAndSaysWhyIfTheUpstreamRefuses) {
  const Socket refusing = Socket::bound();
  Command proxy({path_of_example("proxy"), "127.0.0.1:0", refusing.local_address()});
  const std::string address = proxy.read_output_line();
  // The reset may overtake the dial's own outcome.
  const Result<Conn> client = run(dial(address));
  EXPECT_TRUE(!client || !run(client->read()));
  EXPECT_TRUE(proxy.wait_for_error_text("dial " + refusing.local_address()));
}

TEST(KeyValue, AnswersAPipelineOfBothFormsInOrder) {
  RunningExample server("key-value");
  const Socket client = server.connect();
  const std::string value = noise(100'000);
  const std::string bulk = "$100000\r\n" + value + "\r\n";
  client.write("PING\r\n\r\nget k\r\n*3\r\n$3\r\nSET\r\n$1\r\nk\r\n" + bulk +
               "GET k\nSET k new\nGET k\nGET\nPING hello\n");
  const std::string replies =
      "+PONG\r\n$-1\r\n+OK\r\n" + bulk + "+OK\r\n$3\r\nnew\r\n" +
      "-ERR unknown command, or wrong number of arguments\r\n$5\r\nhello\r\n";
  EXPECT_TRUE(client.read(replies.size()) == replies);
  expect_clean_exit(server);
}

TEST(KeyValue, SaysWhatIsWrongWithTheProtocolAndHangsUp) {
  RunningExample server("key-value");
  for (const char* request : {"*1\r\n+GET\r\n", "*1\r\n$999999999\r\n"}) {
    const Socket client = server.connect();
    client.write(request);
    expect_next(client, "-ERR Protocol error: ");
    client.drain();
  }
  expect_clean_exit(server);
}

}  // namespace
}  // namespace netpark::test
