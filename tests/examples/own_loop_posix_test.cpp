#include <gtest/gtest.h>

#include <csignal>
#include <string>
#include <thread>

#include <netpark/poll/poller.hpp>

#include "examples/running_example.hpp"

namespace netpark::test {
namespace {

using cli::test::Command;
using cli::test::Socket;

TEST(OwnLoop, AnswersSplitAndPipelinedLinesOnEveryPoller) {
  for (const std::string_view poller : Poller::names()) {
    Command server({"/usr/bin/env", "NETPARK_POLLER=" + std::string(poller),
                    path_of_example("own-loop"), "127.0.0.1:0"});
    const Socket client = Socket::connected_to(server.read_output_line());
    client.write("one\n\nthr");
    EXPECT_EQ(client.read(4), "3\n0\n") << poller;
    client.write("ee\n");
    EXPECT_EQ(client.read(2), "5\n") << poller;
    server.send_signal(SIGTERM);
    EXPECT_EQ(server.finish().status, 0) << poller;
  }
}

TEST(OwnLoop, LosesNoAnswerToPartialWrites) {
  constexpr std::size_t lines = 4'000'000;  // Their answers are more than the kernel holds.
  const RunningExample server("own-loop");
  const Socket client = server.connect();
  const std::jthread writer([&] { client.write(std::string(lines, '\n')); });
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  std::string expected;
  for (std::size_t line = 0; line < lines; ++line) expected += "0\n";
  EXPECT_TRUE(client.read(expected.size()) == expected);
}

TEST(OwnLoop, DropsAClientWhoseLineNeverEnds) {
  const RunningExample server("own-loop");
  const Socket client = server.connect();
  client.write(std::string(100'000, 'x'));
  EXPECT_EQ(client.read(1), "");
}

}  // namespace
}  // namespace netpark::test
