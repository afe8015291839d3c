// Each side of the sizes that a node on NATS keeps to.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <string>

#include "gateway/nats_mailbox.hpp"
#include "gateway/nats_node.hpp"
#include "gateway/nats_server.hpp"

namespace netpark::gateway::test {
namespace {

TEST(NatsLimit, OnPublishesUnderWayLetsALargerBatchGoAlone) {
  const NatsServer broker;
  NodeProcess node(broker.url(), {"--max-message", "4m"});
  constexpr std::size_t count = 16;
  constexpr std::size_t fitting = ((std::size_t{8} << 20) / count) - 512;

  for (const std::size_t size : {fitting, fitting + 1}) {
    const std::string item = R"({"topic": "news", "data": ")" + std::string(size, 'x') + "\"}";
    std::string batch = '[' + item;
    for (std::size_t added = 1; added < count; ++added) batch.append(",").append(item);
    EXPECT_EQ(node.request("POST", "/topics", batch + ']').json().at("ids").size(), count);
  }
}

TEST(NatsLimit, ThatTheOperatorSetsOnAMessageOfTheStream) {
  const NatsServer broker;
  NodeProcess(broker.url()).address();
  Json config = broker.stream_config();
  config["max_msg_size"] = 100;
  broker.ask("$JS.API.STREAM.UPDATE.netpark", config.dump());
  NodeProcess node(broker.url());

  EXPECT_EQ(node.request("POST", "/topics/news", std::string(100, 'x')).status, 200);
  EXPECT_EQ(node.request("POST", "/topics/news", std::string(101, 'x')).status, 413);
}

TEST(NatsLimit, OnWaitingDeliveriesEndsTheConnectionAfterThem) {
  const nats::Message mebibyte{.kind = nats::Message::Kind::stored,
                               .payload = Buffer((std::size_t{1} << 20) - sizeof(nats::Message))};
  nats::Mailbox mailbox;
  for (int count = 0; count < 128; ++count) mailbox.on_message(mebibyte);
  EXPECT_NO_THROW(mailbox.throw_if_failed());

  mailbox.on_message({.kind = nats::Message::Kind::stored});
  mailbox.on_message(mebibyte);

  EXPECT_EQ(mailbox.take_deliveries().size(), 129U);
  EXPECT_THAT([&] { mailbox.take_deliveries(); },
              testing::ThrowsMessage<nats::Failure>(testing::HasSubstr("too far behind")));
}

}  // namespace
}  // namespace netpark::gateway::test
