// Publishing, and what live subscribers get.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "gateway/cursor.hpp"
#include "gateway/harness.hpp"

namespace netpark::gateway::test {
namespace {

class Delivery : public testing::Test {
 protected:
  TestGateway gateway_;
  const Address at_ = gateway_.address();
};

TEST_F(Delivery, ReachesAWebSocketAndAnEventStream) {
  SocketClient socket(at_, "/topics/news");
  StreamClient stream(at_, "/topics/news");
  publish(at_, "other", "not for them");
  const std::string id = publish(at_, "news", "hello");

  const Json expected = {{"topic", "news"}, {"id", id}, {"data", "hello"}};
  EXPECT_EQ(socket.next().at("subscribed"), Json::array({"news"}));
  EXPECT_EQ(socket.next(), expected);
  EXPECT_EQ(stream.response().header("Content-Type"), "text/event-stream");
  EXPECT_EQ(stream.response().header("X-Accel-Buffering"), "no");
  const StreamClient::Event opening = stream.next().value();
  EXPECT_TRUE(Cursor::parse(opening.id) && opening.data.is_null());
  const StreamClient::Event event = stream.next().value();
  EXPECT_EQ(event.id, id);
  EXPECT_EQ(event.data, expected);
}

TEST_F(Delivery, KeepsTextAsItIs) {
  const std::string topic = "a/b \"c\" \\ é*>.%";
  StreamClient stream(at_, "/topics/" + http::percent_encode(topic));
  using namespace std::string_literals;
  for (const std::string& text : {""s, "two\n\nlines\r\ndata: x"s, "\0\"\\ €"s, "{\"id\":1}"s}) {
    publish(at_, topic, text);
    const Json message = stream.next_data();
    EXPECT_EQ(message.at("topic"), topic);
    EXPECT_EQ(message.at("data"), text);
    EXPECT_FALSE(message.contains("encoding"));
  }
}

TEST_F(Delivery, GivesBinaryPayloadsAsBase64) {
  StreamClient stream(at_, "/topics/a");
  publish(at_, "a", std::string("\xFF\0\xFE\x01", 4));
  const Json message = stream.next_data();
  EXPECT_EQ(message.at("encoding"), "base64");
  EXPECT_EQ(message.at("data"), "/wD+AQ==");
}

TEST_F(Delivery, KeepsEveryAsciiCharacter) {
  StreamClient stream(at_, "/topics/a");
  std::string text(128, '\0');
  std::iota(text.begin(), text.end(), '\0');
  publish(at_, "a", text);
  EXPECT_EQ(stream.next_data().at("data"), text);
}

TEST_F(Delivery, GivesTextAsBase64IfEscapesWouldMoreThanDoubleItPast4KiB) {
  StreamClient stream(at_, "/topics/a");
  const auto is_encoded = [&](std::size_t controls, std::size_t letters) {
    publish(at_, "a", std::string(controls, '\1') + std::string(letters, 'x'));
    return stream.next_data().contains("encoding");
  };
  EXPECT_FALSE(is_encoded(682, 4));
  EXPECT_TRUE(is_encoded(682, 5));
  EXPECT_FALSE(is_encoded(1000, 4000));
  EXPECT_TRUE(is_encoded(1000, 3999));
}

TEST_F(Delivery, TakesAPayloadOfExactlyTheLimit) {
  SocketClient socket(at_, "/topics/a");
  const std::string largest(Limits().message_size, 'x');
  const Reply refused = request(at_, "POST", "/topics/a", largest + 'x');
  EXPECT_EQ(refused.status, 413);
  EXPECT_THAT(refused.body, testing::HasSubstr("1048576"));
  publish(at_, "a", largest);
  socket.next();
  EXPECT_TRUE(socket.next().at("data") == largest);
}

TEST_F(Delivery, PublishesABatchInOrder) {
  StreamClient stream(at_, "/topics/a,b,a");
  const Reply reply = request(at_, "POST", "/topics", R"([
    {"topic": "b", "data": "one"}, {"topic": "c", "data": ""},
    {"topic": "a", "data": "/w==", "encoding": "base64"}])");
  const Json ids = reply.json().at("ids");
  ASSERT_EQ(ids.size(), 3U);
  EXPECT_EQ(stream.next_data(), (Json{{"topic", "b"}, {"id", ids[0]}, {"data", "one"}}));
  EXPECT_EQ(stream.next_data(),
            (Json{{"topic", "a"}, {"id", ids[2]}, {"data", "/w=="}, {"encoding", "base64"}}));
}

TEST_F(Delivery, PublishesNothingOfABadBatch) {
  StreamClient stream(at_, "/topics/a");
  for (const std::string bad :
       {R"({"topic": "a,b", "data": ""})", R"({"topic": "a", "data": 1})", R"({"topic": "a"})", "7",
        R"({"topic": "a", "data": "=w==", "encoding": "base64"})",
        R"({"topic": "a", "data": "/w==", "encodign": "base64"})"}) {
    const Reply reply =
        request(at_, "POST", "/topics", R"([{"topic": "a", "data": "no"}, )" + bad + "]");
    EXPECT_EQ(reply.status, 400) << bad;
    EXPECT_THAT(reply.body, testing::HasSubstr("item 1")) << bad;
  }
  // Depth would cost a parser many times the size of the text, so it gives up early.
  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  EXPECT_THAT(request(at_, "POST", "/topics", deep).body, testing::HasSubstr("a JSON array"));
  const Json many(10'001, {{"topic", "a"}, {"data", "no"}});
  EXPECT_EQ(request(at_, "POST", "/topics", many.dump()).status, 413);
  publish(at_, "a", "yes");
  EXPECT_EQ(stream.next_data().at("data"), "yes");
}

TEST_F(Delivery, RefusesMalformedTopics) {
  for (const std::string& name : {std::string(257, 'a'), std::string("%FF"), std::string("a%0Ab"),
                                  std::string("a,"), std::string()}) {
    EXPECT_EQ(request(at_, "POST", "/topics/" + name).status, 400) << name;
    EXPECT_EQ(request(at_, "GET", "/topics/" + name).status, 400) << name;
  }
  EXPECT_EQ(request(at_, "POST", "/topics/" + std::string(256, 'a')).status, 200);
}

TEST_F(Delivery, ExplainsAPathOrAMethodThatItDoesNotKnow) {
  const Reply lost = request(at_, "GET", "/topic/a");
  EXPECT_EQ(lost.status, 404);
  EXPECT_THAT(lost.json().value("error", ""), testing::HasSubstr("/topics/NAME"));
  const Reply put = request(at_, "PUT", "/topics/a");
  EXPECT_EQ(put.status, 405);
  EXPECT_EQ(put.headers.get("Allow"), "GET, HEAD, OPTIONS, POST");
  EXPECT_THAT(put.json().value("error", ""), testing::HasSubstr("POST"));
  const Reply unknown = request(at_, "PUBLISH", "/topics/a");
  EXPECT_EQ(unknown.status, 501);
  EXPECT_EQ(unknown.json().value("error", ""), "no such method");
  EXPECT_EQ(request(at_, "HEAD", "/topics/a").status, 200);
}

TEST_F(Delivery, ServesALargeMixedAudienceThatComesAndGoes) {
  std::vector<SocketClient> sockets;
  std::vector<StreamClient> streams;
  for (int count = 0; count < 80; ++count) {
    sockets.emplace_back(at_, "/topics/a").next();
    streams.emplace_back(at_, "/topics/a");
  }
  for (int round = 0; round < 3; ++round) {
    const Json ids =
        request(at_, "POST", "/topics", Json(20, {{"topic", "a"}, {"data", "x"}}).dump())
            .json()
            .at("ids");
    for (const Json& id : ids) {
      for (SocketClient& socket : sockets) ASSERT_EQ(socket.next().at("id"), id);
      for (StreamClient& stream : streams) ASSERT_EQ(stream.next_data().at("id"), id);
    }
    sockets.erase(sockets.begin(), sockets.begin() + 25);
    streams.erase(streams.begin(), streams.begin() + 25);
  }
}

TEST_F(Delivery, IsInTheOrderOfIdsWhateverThePublishers) {
  constexpr std::size_t each = 100;
  SocketClient socket(at_, "/topics/0,1,2");
  socket.next();
  std::vector<std::jthread> publishers;
  for (const char* topic : {"0", "1", "2"}) {
    publishers.emplace_back([this, topic] {
      for (std::size_t count = 0; count < each; ++count) publish(at_, topic, "x");
    });
  }
  for (std::uint64_t sequence = 1; sequence <= 3 * each; ++sequence) {
    ASSERT_EQ(Cursor::parse(socket.next().at("id").get<std::string>()).value().sequence, sequence);
  }
}

}  // namespace
}  // namespace netpark::gateway::test
