#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <mutex>
#include <semaphore>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include <nlohmann/json.hpp>

#include "command.hpp"
#include "load_fixture.hpp"
#include "scripted_server.hpp"

namespace netpark::cli::test {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;
using testing::HasSubstr;

json load(const std::string& target, std::vector<std::string> options) {
  options.insert(options.begin(), {"load", target, "--json", "--timeout=30s"});
  return report_of(run_command(options));
}

TEST(Load, ReportsThroughputAndPercentilesAsJson) {
  const EchoServer server;
  const json report = load(server.address, {"--connections=20", "--size=2k", "--duration=300ms"});
  EXPECT_EQ(report["connections"], 20);
  EXPECT_EQ(report["size"], 2048);
  EXPECT_EQ(report["interrupted"], false);
  EXPECT_GT(report["messages"], 0);
  EXPECT_GE(report["seconds"], 0.3);
  EXPECT_DOUBLE_EQ(report["messages_per_second"].get<double>(),
                   report["messages"].get<double>() / report["seconds"].get<double>());
  const json& latency = report["latency_us"];
  EXPECT_GT(latency["p50"], 0);
  EXPECT_LE(latency["p50"], latency["p99"]);
  EXPECT_LE(latency["p99"], latency["max"]);
}

TEST(Load, ReportsAsTextWithNoProgressInAPipe) {
  const EchoServer server;
  const Outcome outcome = run_command({"load", server.address, "--duration=300ms"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, testing::AllOf(HasSubstr("messages/s"), HasSubstr("p99")));
  EXPECT_EQ(outcome.errors, "");
}

TEST(Load, ReadsWhileWritingMoreThanTheSocketsHold) {
  const EchoServer server;
  const json report =
      load(server.address, {"--connections=2", "--size=16m", "--in-flight=3", "--duration=200ms"});
  EXPECT_GE(report["messages"], 3);
}

TEST(Load, KeepsExactlyTheRequestedNumberInFlight) {
  // After the first exchange this server answers nothing, so a ninth message must never come.
  std::atomic<bool> got_eight = false;
  const ScriptedServer server([&](const Socket& client) {
    client.write(client.read(message_size));
    got_eight = !client.read(8 * message_size).empty();
    EXPECT_EQ(client.read(1), "");
  });
  const Outcome outcome =
      run_command({"load", server.address(), "--connections=1", "--in-flight=8", "--timeout=1s"});
  EXPECT_TRUE(failed_naming(outcome, "no reply"));
  EXPECT_TRUE(got_eight);
}

TEST(Load, SendsAFixedRatesWorthOfMessages) {
  const EchoServer server;
  const json report = load(server.address, {"--connections=7", "--rate=200", "--duration=500ms"});
  EXPECT_EQ(report["messages"].get<int>() + report["overdue"].get<int>(), 100);
  EXPECT_GT(report["messages"], 0);
  EXPECT_GE(report["seconds"], 0.5);
}

TEST(Load, CountsLatencyFromTheIntendedSendTime) {
  // One slow reply holds back every later message. Timed from the write, they would look fast.
  const ScriptedServer server([](const Socket& client) {
    int count = 0;
    for (std::string message; !(message = client.read(message_size)).empty();) {
      if (++count == 2) std::this_thread::sleep_for(400ms);
      client.write(message);
    }
  });
  const json report = load(server.address(), {"--connections=1", "--rate=100", "--duration=200ms"});
  EXPECT_GE(report["latency_us"]["p50"], 200'000);
}

TEST(Load, IdleModeExchangesOnceOnEachConnection) {
  const CountingServer counting;
  const json report =
      load(counting.server.address(), {"--mode=idle", "--connections=10", "--duration=200ms"});
  EXPECT_GE(report["seconds"], 0.2);
  EXPECT_EQ(counting.server.accepted(), 10U);
  EXPECT_EQ(counting.messages, 10U);
}

TEST(Load, ChurnModeConnectsForEachMessage) {
  const CountingServer counting;
  const json report =
      load(counting.server.address(), {"--mode=churn", "--connections=3", "--duration=200ms"});
  EXPECT_GT(report["messages"], 0);
  EXPECT_EQ(report["messages"], counting.server.accepted());
  EXPECT_EQ(report["messages"], counting.messages.load());
}

TEST(Load, SpreadsConnectionsOverItsSourceAddresses) {
  std::mutex mutex;
  std::set<std::string> hosts;
  const ScriptedServer server([&](const Socket& client) {
    {
      const std::scoped_lock lock(mutex);
      hosts.insert(client.remote_host());
    }
    client.write(client.read(message_size));
    client.drain();
  });
  load(server.address(),
       {"--mode=idle", "--connections=4", "--duration=1ms", "--source=127.0.0.2,127.0.0.3"});
  const std::scoped_lock lock(mutex);
  EXPECT_THAT(hosts, testing::ElementsAre("127.0.0.2", "127.0.0.3"));
}

TEST(Load, ReportsWhatItHasOnSigint) {
  std::binary_semaphore stalled(0);
  const ScriptedServer server([&](const Socket& client) {
    for (int count = 0; count < 1 + 5; ++count) client.write(client.read(message_size));
    EXPECT_NE(client.read(message_size), "");
    stalled.release();
    client.drain();
  });
  Command command(
      {"load", server.address(), "--json", "--connections=1", "--duration=1h", "--timeout=1h"});
  ASSERT_TRUE(stalled.try_acquire_for(30s));
  command.send_signal(SIGINT);
  const json report = report_of(command.finish());
  EXPECT_EQ(report["interrupted"], true);
  EXPECT_EQ(report["messages"], 5);
}

}  // namespace
}  // namespace netpark::cli::test
