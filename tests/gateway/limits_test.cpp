#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "gateway/harness.hpp"

namespace netpark::gateway::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

void expect_told_to_retry(const Address& server, const std::string& why) {
  EXPECT_EQ(refusal_of_socket(server, "/topics/a"), 503);
  const Reply reply = request(server, "GET", "/topics/a");
  EXPECT_EQ(reply.status, 200);
  EXPECT_EQ(reply.headers.get("Content-Type"), "text/event-stream");
  EXPECT_THAT(reply.body, testing::AllOf(HasSubstr(why), HasSubstr("\nretry: ")));
}

TEST(Limit, OnConnections) {
  Settings settings = test_settings();
  settings.limits.connections = 2;
  const TestGateway gateway(settings);
  const Address& at = gateway.address();
  SocketClient stays(at, "/topics/a");
  stays.next();
  {
    StreamClient leaves(at, "/topics/a");
    leaves.next();
    expect_told_to_retry(at, "limit of 2 connections");
    const std::string id = publish(at, "a", "x");
    EXPECT_EQ(stays.next().at("id"), id);
  }
  while (refusal_of_socket(at, "/topics/a") != 101) std::this_thread::yield();
}

TEST(Limit, OnTopics) {
  Settings settings = test_settings();
  settings.limits.topics_per_connection = 2;
  const TestGateway gateway(settings);
  EXPECT_THAT(request(gateway.address(), "GET", "/topics/a,b,c").body, HasSubstr("2 topics"));
  SocketClient socket(gateway.address(), "/topics/a");
  socket.next();
  socket.send({{"subscribe", {"a", "b", "c"}}});
  EXPECT_EQ(socket.next().at("status"), 400);
  socket.send({{"unsubscribe", {"a", "b", "c"}}});
  EXPECT_EQ(socket.next().at("status"), 400);
  socket.send({{"subscribe", Json::array({"b", "c"})}});
  EXPECT_EQ(socket.next().at("status"), 400);
  socket.send({{"subscribe", Json::array({"a", "b"})}});
  EXPECT_TRUE(socket.next().contains("subscribed"));
}

TEST(Limit, OnAClientsRate) {
  Settings settings = test_settings();
  settings.limits.client_rate = 1;
  const TestGateway gateway(settings);
  SocketClient socket(gateway.address(), "/topics");
  socket.next();
  int answers = 0;
  do {
    socket.send({{"unsubscribe", "a"}});
  } while (!socket.next().is_null() && ++answers < 100);
  EXPECT_GE(answers, 10);
  EXPECT_EQ(socket.wait_for_close().code, 4429);
}

TEST(Limit, OnAClientsRateCountsPingsAndPongs) {
  Settings settings = test_settings();
  settings.limits.client_rate = 1;
  const TestGateway gateway(settings);
  const auto client_that_sends = [&gateway](char first_byte, int count) {
    SocketClient client(gateway.address(), "/topics");
    client.next();
    std::string frames;
    while (count-- > 0) frames += first_byte + std::string("\x80\0\0\0\0", 5);
    EXPECT_TRUE(wait(client.socket().conn().write(frames)));
    return client;
  };
  SocketClient modest = client_that_sends('\x89', 9);
  modest.send({{"unsubscribe", "a"}});
  EXPECT_TRUE(modest.next().contains("unsubscribed"));
  EXPECT_EQ(client_that_sends('\x89', 100).wait_for_close().code, 4429);
  EXPECT_EQ(client_that_sends('\x8A', 100).wait_for_close().code, 4429);
}

TEST(Limit, OnTheTimeForAMessageSparesAClientThatOnlyPings) {
  Settings settings = test_settings();
  settings.limits.message_time = 50ms;
  const TestGateway gateway(settings);
  const auto client_that_sends = [&gateway](std::string_view start_of_frame) {
    SocketClient client(gateway.address(), "/topics/a");
    client.next();
    const std::string with_empty_mask = std::string(start_of_frame) + std::string(4, '\0');
    EXPECT_TRUE(wait(client.socket().conn().write(with_empty_mask)));
    return client;
  };
  SocketClient pings = client_that_sends("\x89\x80");
  for (const std::string_view unfinished : {"\x81\x85", "\x01\x80"}) {  // A frame; a message.
    EXPECT_EQ(client_that_sends(unfinished).wait_for_close().code, 4408);
  }
  pings.send({{"unsubscribe", "a"}});
  EXPECT_TRUE(pings.next().contains("unsubscribed"));
}

TEST(Limit, OnMemory) {
  Settings settings = test_settings();
  settings.limits.memory = 1'000'000;
  const TestGateway gateway(settings);
  expect_told_to_retry(gateway.address(), "memory");
  const Reply reply = request(gateway.address(), "POST", "/topics/a", "x");
  EXPECT_EQ(reply.status, 503);
  EXPECT_TRUE(reply.headers.get("Retry-After"));
}

TEST(Limit, OnBacklogClosesOnlyTheSlowAndLetsThemResume) {
  Settings settings = test_settings();
  settings.limits.backlog = 200'000;
  settings.heartbeat = 10ms;  // One that got through would move a cursor past what was dropped.
  const TestGateway gateway(settings);
  const Address& at = gateway.address();
  SocketClient slow_socket(at, "/topics/a");
  StreamClient slow_stream(at, "/topics/a");
  StreamClient prompt(at, "/topics/a");
  std::vector<std::string> ids;
  for (int count = 0; count < 60; ++count) {
    ids.push_back(publish(at, "a", std::string(50'000, 'x')));
    ASSERT_EQ(prompt.next_data().at("id"), ids.back());
  }

  std::size_t got = 0;
  std::string cursor;
  for (Json news = slow_socket.next(); !news.is_null(); news = slow_socket.next()) {
    cursor = news.at("id");
    if (news.contains("data")) {
      ASSERT_EQ(cursor, ids.at(got++));
    }
  }
  const ws::CloseStatus status = slow_socket.wait_for_close();
  EXPECT_EQ(status.code, ws::try_again_later);
  EXPECT_THAT(status.reason, HasSubstr("slow"));
  ASSERT_LT(got, ids.size());
  StreamClient resumed(at, "/topics/a?since=" + cursor);
  while (got < ids.size()) ASSERT_EQ(resumed.next_data().at("id"), ids[got++]);

  Json news = slow_stream.next_data();
  for (got = 0; news.contains("data"); news = slow_stream.next_data()) {
    ASSERT_EQ(news.at("id"), ids.at(got++));
  }
  EXPECT_EQ(news.at("code"), ws::try_again_later);
  EXPECT_FALSE(slow_stream.next());
}

TEST(Drain, ClosesWithGoingAwayOverTimeAndTellsNewcomersToRetry) {
  Settings settings = test_settings();
  settings.drain = 300ms;
  TestGateway gateway(settings);
  const Address at = gateway.address();
  std::vector<SocketClient> sockets;
  for (int count = 0; count < 10; ++count) sockets.emplace_back(at, "/topics/a").next();
  std::optional<StreamClient> stream(std::in_place, at, "/topics/a");
  stream->next();

  const Clock::time_point start = Clock::now();
  gateway.begin_drain();
  EXPECT_EQ(sockets.front().wait_for_close().code, ws::going_away);
  expect_told_to_retry(at, "shutting down");
  for (SocketClient& socket : sockets) EXPECT_EQ(socket.wait_for_close().code, ws::going_away);
  EXPECT_GE(Clock::now() - start, 200ms);
  const StreamClient::Event last = stream->next().value();
  EXPECT_EQ(last.type, "close");
  EXPECT_EQ(last.data.at("code"), ws::going_away);
  stream.reset();
  sockets.clear();
  gateway.stop();
  EXPECT_FALSE(wait(dial(at)));
}

TEST(Serve, SaysWhyItCannotListen) {
  const TestGateway first;
  Settings settings = test_settings();
  settings.listen = first.address();
  EXPECT_THAT([&] { const TestGateway second(settings); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("in use")));
}

}  // namespace
}  // namespace netpark::gateway::test
