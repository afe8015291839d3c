#include <gtest/gtest.h>

#include <csignal>

#include "command.hpp"
#include "scripted_server.hpp"

namespace netpark::cli::test {
namespace {

TEST(Echo, DumpsItsTasksOnCtrlBreakAndGoesOn) {
  EchoServer server;
  server.command.send_signal(SIGBREAK);
  EXPECT_TRUE(server.command.wait_for_error_text("until_signalled"));
  const Socket client = Socket::connected_to(server.address);
  client.write("x");
  EXPECT_EQ(client.read(1), "x");
}

TEST(Load, SaysThatItHasNoCheckpoints) {
  const EchoServer server;
  EXPECT_TRUE(failed_naming(run_command({"load", server.address, "--checkpoints"}), "job control"));
}

}  // namespace
}  // namespace netpark::cli::test
