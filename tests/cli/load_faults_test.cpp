// `netpark load` against servers that are wrong on purpose.

#include <gtest/gtest.h>

#include <mutex>
#include <string>
#include <vector>

#include "command.hpp"
#include "load_fixture.hpp"
#include "scripted_server.hpp"

namespace netpark::cli::test {
namespace {

/// Lasts an hour, so it ends only by finding the fault.
Outcome load_until_it_fails(const std::string& target,
                            std::vector<std::string> options = {"--connections=4"}) {
  options.insert(options.begin(), {"load", target, "--duration=1h"});
  return run_command(options);
}

void echo_messages(const Socket& client, int count) {
  while (count-- > 0) client.write(client.read(message_size));
}

TEST(LoadFaults, RefusedConnection) {
  const Socket not_listening = Socket::bound();
  const std::string target = not_listening.local_address();
  for (const std::string mode : {"echo", "idle", "churn"}) {
    EXPECT_TRUE(failed_naming(load_until_it_fails(target, {"--mode", mode}),
                              target + ": connection refused"));
  }
}

TEST(LoadFaults, OneWrongBitAtTheEndOfALargeReply) {
  const ScriptedServer server([](const Socket& client) {
    std::string message = client.read(1'000'000);
    if (!message.empty()) message.back() ^= 1;
    client.write(message);
    client.drain();
  });
  for (const std::string mode : {"echo", "idle", "churn"}) {
    const Outcome outcome = load_until_it_fails(
        server.address(), {"--connections=1", "--size=1000000", "--mode", mode});
    EXPECT_TRUE(failed_naming(outcome, "wrong reply"));
    EXPECT_TRUE(failed_naming(outcome, "byte 999,999"));
  }
}

TEST(LoadFaults, RepeatedReply) {
  const ScriptedServer server([](const Socket& client) {
    echo_messages(client, 20);
    const std::string stale = client.read(message_size);
    client.write(stale);
    while (!client.read(message_size).empty()) client.write(stale);
  });
  EXPECT_TRUE(failed_naming(load_until_it_fails(server.address()), "wrong reply"));
}

TEST(LoadFaults, ReplyMeantForAnotherConnection) {
  std::once_flag once;
  std::string first_of_all;
  const ScriptedServer server([&](const Socket& client) {
    const std::string first = client.read(message_size);
    std::call_once(once, [&] { first_of_all = first; });
    client.write(first_of_all);
    client.drain();
  });
  EXPECT_TRUE(failed_naming(load_until_it_fails(server.address()), "wrong reply"));
}

TEST(LoadFaults, BytesThatNobodyAskedFor) {
  const ScriptedServer server([](const Socket& client) {
    echo_messages(client, 1);
    client.write("surplus");
    client.drain();
  });
  EXPECT_TRUE(failed_naming(load_until_it_fails(server.address(), {"--mode=idle"}), "wrong reply"));
}

TEST(LoadFaults, ServerThatClosesInsideAReply) {
  const ScriptedServer server([](const Socket& client) {
    echo_messages(client, 20);
    client.write(client.read(message_size).substr(0, 10));
  });
  EXPECT_TRUE(failed_naming(load_until_it_fails(server.address()), "closed the connection"));
}

TEST(LoadFaults, ServerThatClosesAnIdleConnection) {
  const ScriptedServer server([](const Socket& client) { echo_messages(client, 1); });
  EXPECT_TRUE(failed_naming(load_until_it_fails(server.address(), {"--mode=idle"}),
                            "closed the connection"));
}

TEST(LoadFaults, ServerThatFallsSilent) {
  const ScriptedServer server([](const Socket& client) {
    echo_messages(client, 20);
    client.drain();
  });
  const Outcome outcome =
      load_until_it_fails(server.address(), {"--connections=4", "--timeout=300ms"});
  EXPECT_TRUE(failed_naming(outcome, "no reply within 300 ms"));
}

}  // namespace
}  // namespace netpark::cli::test
