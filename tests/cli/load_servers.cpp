// `netpark load` against netpark's HTTP server. It is built only if both have their parts.

#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include <netpark/websocket.hpp>

#include "command.hpp"
#include "load_fixture.hpp"
#include "support/scratch_folder.hpp"
#include "tls/pki.hpp"

namespace netpark::cli::test {
namespace {

using netpark::test::test_leaf;
using netpark::test::test_root;

Task<> echo(ws::WebSocket socket) {
  while (auto message = co_await socket.read()) {
    if (!co_await socket.write(std::move(*message))) break;
  }
}

Task<> attend(ws::WebSocket socket, const ws::Broadcast& room) {
  const ws::Broadcast::Member member = room.join(socket);
  while (const auto message = co_await socket.read()) room.publish(*message);
}

Task<> serve_routes(Listener listener, http::ServerOptions options) {
  const ws::Broadcast room;
  http::Router routes;
  routes.get("/", [](http::Request&) { return http::Response::text("Hello"); })
      .get("/echo", ws::handler(echo))
      .get("/room",
           ws::handler([&room](ws::WebSocket socket) { return attend(std::move(socket), room); }));
  (void)co_await http::serve(listener, routes, std::move(options));
}

/// The parameter says whether the server uses TLS.
class LoadServer : public testing::TestWithParam<bool> {
 protected:
  LoadServer() {
    http::ServerOptions options{.grace = std::chrono::milliseconds(1)};
    if (GetParam()) {
      options.tls = tls::ServerContext::create({.identities = {test_leaf().identity()}}).value();
    }
    runtime_.go(serve_routes(listener_, options));
  }

  Outcome load(const std::string& scheme, const std::string& path,
               std::vector<std::string> options = {}) {
    const std::string url =
        scheme + (GetParam() ? "s://" : "://") + listener_.address().to_string() + path;
    options.insert(options.begin(), {"load", url, "--connections=5", "--duration=50ms", "--json"});
    if (GetParam()) options.push_back("--ca=" + folder_.put("root.pem", trusted).string());
    return run_command(options);
  }

  std::string trusted = test_root().certificate;

 private:
  netpark::test::ScratchFolder folder_;
  Listener listener_ = listen("127.0.0.1:0").value();
  Runtime runtime_{{.workers = 2}};
};

INSTANTIATE_TEST_SUITE_P(PlainAndTls, LoadServer, testing::Bool());

TEST_P(LoadServer, GetsInEachMode) {
  for (const std::string option : {"--in-flight=16", "--rate=1000", "--mode=churn"}) {
    EXPECT_GT(report_of(load("http", "/", {"--expect=Hello", option}))["messages"], 0) << option;
  }
}

TEST_P(LoadServer, NamesAWrongStatusOrBody) {
  EXPECT_TRUE(failed_naming(load("http", "/missing"), "status 404, not 200"));
  EXPECT_TRUE(failed_naming(load("http", "/", {"--expect=Bye"}), "--expect"));
  EXPECT_TRUE(failed_naming(load("ws", "/"), "status 200, not 101"));
}

TEST_P(LoadServer, EchoesMessagesWithEachFormOfLength) {
  for (const std::string size : {"125", "126", "65535", "65536"}) {
    const Outcome outcome = load("ws", "/echo", {"--size", size, "--in-flight=4", "--text"});
    EXPECT_GT(report_of(outcome)["messages"], 0) << size;
  }
}

TEST_P(LoadServer, CountsEachDeliveryOfAFanOut) {
  const int deliveries =
      report_of(load("ws", "/room", {"--mode=fan-out", "--in-flight=3"}))["messages"];
  EXPECT_GT(deliveries, 0);
  EXPECT_EQ(deliveries % (5 * 3), 0);
}

TEST_P(LoadServer, FindsMembersThatGetNothing) {
  EXPECT_TRUE(
      failed_naming(load("ws", "/echo", {"--mode=fan-out", "--timeout=300ms"}), "no reply"));
}

class LoadTlsServer : public LoadServer {};
INSTANTIATE_TEST_SUITE_P(Tls, LoadTlsServer, testing::Values(true));

TEST_P(LoadTlsServer, RefusesACertificateOfAnotherAuthority) {
  trusted = netpark::test::KeyPair::new_root("other").certificate;
  EXPECT_TRUE(failed_naming(load("http", "/"), "certificate"));
}

TEST(LoadTls, RefusesRootsThatAreUnnamedOrMissing) {
  const Socket unused = Socket::bound();
  const netpark::test::ScratchFolder folder;
  for (const std::string& roots : {std::string(), (folder.path() / "missing").string()}) {
    const Outcome outcome = run_command({"load", "tls://" + unused.local_address(), "--ca", roots});
    EXPECT_TRUE(failed_naming(outcome, "--ca"));
    EXPECT_EQ(outcome.status, 2);
  }
}

}  // namespace
}  // namespace netpark::cli::test
