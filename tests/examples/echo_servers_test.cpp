#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>
#include <string>
#include <thread>
#include <vector>

#include "examples/running_example.hpp"
#include "support/io_harness.hpp"

namespace netpark::test {
namespace {

using cli::test::failed_naming;
using cli::test::Outcome;
using cli::test::run_command;
using cli::test::Socket;

class EchoExample : public testing::TestWithParam<std::string> {};

TEST_P(EchoExample, AnswersEachConnectionWithItsOwnBytes) {
  const RunningExample server(GetParam());
  ASSERT_THAT(server.address, testing::StartsWith("127.0.0.1:"));
  std::vector<Socket> clients;
  for (unsigned index = 0; index < 40; ++index) {
    clients.emplace_back(server.connect()).write(noise(100, index));
  }
  for (unsigned index = 0; index < 40; ++index) {
    EXPECT_EQ(clients[index].read(100), noise(100, index));
  }
}

TEST_P(EchoExample, EchoesALongStreamInOrder) {
  const RunningExample server(GetParam());
  const Socket client = server.connect();
  const std::string bytes = noise(flood_size);
  const std::jthread writer([&] { client.write(bytes); });
  EXPECT_TRUE(client.read(bytes.size()) == bytes);
}

TEST_P(EchoExample, ExitsCleanlyOnASignalWithAClientConnected) {
  for (const int signal : {SIGINT, SIGTERM}) {
    RunningExample server(GetParam());
    const Socket client = server.connect();
    client.write("x");
    ASSERT_EQ(client.read(1), "x");
    const Outcome outcome = server.stop(signal);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.errors, "");
  }
}

TEST_P(EchoExample, ExitsCleanlyOnASignalRightAfterItsFirstLine) {
  EXPECT_EQ(RunningExample(GetParam()).stop(SIGTERM).status, 0);
}

TEST_P(EchoExample, SaysWhatIsWrongWithItsArguments) {
  const std::string path = path_of_example(GetParam());
  EXPECT_TRUE(failed_naming(run_command({path}), "usage"));
  EXPECT_TRUE(failed_naming(run_command({path, "127.0.0.1"}), "port"));
}

std::vector<std::string> echo_examples() {
  std::vector<std::string> names = {"reactor-single", "reactor-pool", "reactor-handoff"};
  if (NETPARK_HAS_REUSE_PORT) names.emplace_back("reactor-reuseport");
  if (NETPARK_HAS_FIBER) names.emplace_back("fiber-echo");
  return names;
}

std::string name_of(const testing::TestParamInfo<std::string>& example) {
  std::string name = example.param;
  std::ranges::replace(name, '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(All, EchoExample, testing::ValuesIn(echo_examples()), name_of);

TEST(SingleReactor, CountsTheBytesOfAllConnections) {
  RunningExample server("reactor-single");
  for (const std::string text : {"one", "three"}) {
    const Socket client = server.connect();
    client.write(text);
    ASSERT_EQ(client.read(text.size()), text);
  }
  EXPECT_EQ(server.stop(SIGTERM).output, "8 bytes echoed\n");
}

}  // namespace
}  // namespace netpark::test
