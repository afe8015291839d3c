// Redis's own tools, against the key-value example.

#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "examples/running_example.hpp"

namespace netpark::test {
namespace {

using testing::HasSubstr;

class RedisTools : public testing::Test {
 protected:
  /// What `tool` prints. It is found on the PATH, and must have no complaint.
  std::string output_of(const std::string& tool, std::vector<std::string> arguments) {
    const std::string port = server_.address.substr(server_.address.rfind(':') + 1);
    arguments.insert(arguments.begin(), {"/usr/bin/env", tool, "-h", "127.0.0.1", "-p", port});
    const cli::test::Outcome outcome = cli::test::run_command(std::move(arguments));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.errors, "");
    return outcome.output;
  }

 private:
  RunningExample server_{"key-value"};
};

TEST_F(RedisTools, TheCliSetsAndGets) {
  EXPECT_EQ(output_of("redis-cli", {"ping"}), "PONG\n");
  EXPECT_EQ(output_of("redis-cli", {"set", "a key", "two\nlines"}), "OK\n");
  EXPECT_EQ(output_of("redis-cli", {"get", "a key"}), "two\nlines\n");
  EXPECT_EQ(output_of("redis-cli", {"--no-raw", "get", "another"}), "(nil)\n");
  EXPECT_EQ(output_of("redis-cli", {"--no-raw", "command", "docs"}), "(empty array)\n");
}

TEST_F(RedisTools, TheBenchmarkRunsPlainAndPipelined) {
  for (const char* depth : {"1", "16"}) {
    const std::string report =
        output_of("redis-benchmark", {"-t", "ping,set,get", "-n", "1600", "-P", depth, "--csv"});
    for (const char* test : {"PING_INLINE", "PING_MBULK", "SET", "GET"}) {
      EXPECT_THAT(report, HasSubstr(test));
    }
  }
  EXPECT_EQ(output_of("redis-cli", {"get", "key:__rand_int__"}).size(), 4U);
}

}  // namespace
}  // namespace netpark::test
