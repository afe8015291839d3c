// Both clients against netpark's own server, with TLS and without.

#include <string>
#include <thread>
#include <vector>

#include <netpark/websocket.hpp>

#include "http_client/scripted_server.hpp"

namespace netpark::test {
namespace {

constexpr std::size_t server_limit = std::size_t{4} << 20;

Task<http::Response> echo_body(http::Request& request) {
  Result<Buffer> body = co_await request.read_body();
  co_return http::Response::text(body.value_or(Buffer()));
}

Task<> echo_messages(ws::WebSocket socket) {
  while (auto message = co_await socket.read()) {
    if (!co_await socket.write(std::move(*message))) break;
  }
}

class RealServer : public ::testing::TestWithParam<bool> {
 protected:
  RealServer() {
    http::Router router;
    router.post("/echo", &echo_body);
    router.get("/ws", ws::handler(&echo_messages,
                                  {.socket = {.compression = true}, .protocols = {"two"}}));
    http::ServerOptions options{.max_body = server_limit};
    if (GetParam()) options.tls = leaf_server();
    runtime.go(http::serve(listener, router, options));
  }

  [[nodiscard]] std::string url(const std::string& scheme, const std::string& target) const {
    return scheme + (GetParam() ? "s://" : "://") + listener.address().to_string() + target;
  }
  Task<Result<std::string>> post(http::RequestBody body) {
    return whole(client.post(url("http", "/echo"), "text/plain", std::move(body)));
  }

  IoRuntime runtime{{.workers = 2}};
  Listener listener = must(listen("127.0.0.1:0"));
  http::Client client{{.max_per_host = 4, .tls = trusting_client()}};
};

INSTANTIATE_TEST_SUITE_P(, RealServer, ::testing::Bool(),
                         [](const auto& run) { return run.param ? "tls" : "plain"; });

TEST_P(RealServer, BodiesOfAnySizeShareOneConnection) {
  for (const std::size_t size : {0U, 1U, 16'000U, 17'000U, 3'000'000U}) {
    const std::string body = noise(size);
    EXPECT_TRUE(must(runtime.await(post(body))) == "200 " + body) << size;
    EXPECT_EQ(client.idle_count(), 1U);
  }
}

TEST_P(RealServer, AnyStatusIsAResponse) {
  const http::ClientResponse response = must(wait(client.get(url("http", "/echo"))));
  EXPECT_EQ(response.status(), 405);
  EXPECT_FALSE(response.ok());
  EXPECT_TRUE(response.headers().lists("allow", "POST"));
}

TEST_P(RealServer, APlainThreadStreamsABody) {
  const std::string piece = noise(100'000);
  const auto twice = [&piece](http::BodyWriter& body) -> Task<> {
    (void)co_await body.write(piece);
    (void)co_await body.write(piece);
  };
  const std::string echoed = "200 " + piece + piece;
  EXPECT_TRUE(must(wait(post(http::RequestBody::stream(twice)))) == echoed);
  EXPECT_TRUE(must(wait(post(http::RequestBody::stream(twice, 2 * piece.size())))) == echoed);
}

TEST_P(RealServer, ABodyPastItsLimitGets413) {
  EXPECT_EQ(must(runtime.await(post(std::string(8 * server_limit, 'x')))).substr(0, 3), "413");
  EXPECT_EQ(must(runtime.await(post("next"))), "200 next");
}

TEST_P(RealServer, TasksAndThreadsShareAClientAndEachGetsItsOwnAnswers) {
  const auto talk = [this](int id) -> Task<> {
    for (int round = 0; round < 25; ++round) {
      const std::string body = std::to_string(id) + '/' + std::to_string(round);
      const Result<std::string> reply = co_await post(body);
      EXPECT_EQ(reply ? *reply : reply.error().message(), "200 " + body);
    }
  };
  std::vector<Job<>> jobs(8);
  for (int id = 0; Job<> & job : jobs) job = runtime.go(talk(id++));
  std::thread other([&talk] { wait(talk(100)); });
  wait(talk(101));
  other.join();
  for (Job<>& job : jobs) wait(job);
  EXPECT_LE(client.idle_count(), 4U);
}

TEST_P(RealServer, AWebSocketAgreesOnItsTermsEchoesAndCloses) {
  const ws::WebSocket socket = must(wait(ws::dial(
      url("ws", "/ws"),
      {.socket = {.compression = true}, .protocols = {"one", "two"}, .tls = trusting_client()})));
  EXPECT_EQ(socket.protocol(), "two");
  EXPECT_TRUE(socket.is_compressed());
  const std::string text(100'000, 'a');
  must(wait(socket.write_text(text)));
  EXPECT_TRUE(must(wait(socket.read())).view() == text);
  EXPECT_TRUE(succeeded(wait(socket.close())));
}

TEST_P(RealServer, AWebSocketFromAForeignOriginIsToldItsStatus) {
  const auto socket =
      wait(ws::dial(url("ws", "/ws"),
                    {.headers = {{"Origin", "https://foreign.test"}}, .tls = trusting_client()}));
  ASSERT_TRUE(failed_with(ClientErrc::upgrade_refused, socket));
  EXPECT_EQ(http::status_of(socket.error()), 403);
  EXPECT_EQ(socket.error().message(), "WebSocket handshake with " + listener.address().to_string() +
                                          ": the server refused the upgrade with 403 Forbidden");
}

TEST(Certificates, BothClientsCheckThem) {
  const Listener listener = must(listen("127.0.0.1:0"));
  IoRuntime runtime({.workers = 1});
  runtime.go(http::serve(listener, http::Router(), {.tls = leaf_server()}));
  const std::string place = listener.address().to_string();
  EXPECT_TRUE(
      failed_with(tls::Errc::certificate_untrusted, wait(http::Client().get("https://" + place))));
  EXPECT_TRUE(failed_with(tls::Errc::certificate_untrusted, wait(ws::dial("wss://" + place))));
}

}  // namespace
}  // namespace netpark::test
