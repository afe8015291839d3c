// Nodes that share a broker which stays up.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <csignal>
#include <future>
#include <string>
#include <vector>

#include <netpark/gateway/token.hpp>
#include <netpark/http/url.hpp>
#include <netpark/runtime/runtime.hpp>

#include "cli/scripted_server.hpp"
#include "gateway/broker.hpp"
#include "gateway/hub.hpp"
#include "gateway/nats_mailbox.hpp"
#include "gateway/nats_node.hpp"
#include "gateway/nats_server.hpp"
#include "gateway/topic_name.hpp"
#include "tls/pki.hpp"

namespace netpark::gateway::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Nats, NodesThatStartTogetherGiveTheSameIds) {
  const NatsServer broker;
  NodeProcess first(broker.url());
  NodeProcess second(broker.url());
  NodeProcess third(broker.url());
  NodeListener on_first = first.listen("news");
  NodeListener on_third = third.listen("news");

  std::vector<Received> sent = first.publish_batch("news", 500);
  sent.push_back(second.publish("news", ""));
  sent.push_back(third.publish("news", "last"));

  EXPECT_EQ(on_first.next(sent.size()), sent);
  EXPECT_EQ(on_third.next(sent.size()), sent);
}

TEST(Nats, WildcardsInATopicStayText) {
  const NatsServer broker;
  NodeProcess node(broker.url());
  const std::string odd = "a.* >\xC3\xA9" + std::string(longest_topic - 7, '.');
  NodeListener listener = node.listen(http::percent_encode(odd) + ",a.*");

  node.publish("a.b", "for nobody");
  const std::vector sent = {node.publish(odd, "one"), node.publish("a.*", "two")};

  EXPECT_EQ(listener.next(2), sent);
}

TEST(Nats, StreamsOfOtherNamesShareNothing) {
  const NatsServer broker;
  NodeProcess ours(broker.url());
  NodeProcess theirs(broker.url(), {"--nats-stream", "theirs"});
  NodeListener listener = ours.listen("news");

  theirs.publish("news", "theirs");
  const Received sent = ours.publish("news", "ours");

  EXPECT_EQ(listener.next(), sent);
}

TEST(Nats, AClientResumesOnAnotherNodeWhenItsOwnIsKilled) {
  const NatsServer broker;
  NodeProcess doomed(broker.url());
  NodeProcess survivor(broker.url());
  NodeListener listener = doomed.listen("news");
  survivor.publish("news", "seen");
  const Received seen = listener.next();
  std::vector missed = doomed.publish_batch("news", 100);

  doomed.kill();
  NodeListener resumed = survivor.resume(seen);
  missed.push_back(survivor.publish("news", "live"));

  EXPECT_EQ(resumed.next(missed.size()), missed);
}

TEST(Nats, ANodeLoadsTheHistoryBeforeItServes) {
  const NatsServer broker;
  NodeProcess early(broker.url());
  const Received seen = early.publish("news", "seen");
  // More than flow control lets through unanswered.
  for (int count = 0; count < 6; ++count) early.publish("other", std::string(1 << 20, 'x'));
  const std::vector missed = early.publish_batch("news", 100);
  early.stop();

  NodeProcess late(broker.url());

  EXPECT_EQ(late.resume(seen).next(missed.size()), missed);
}

TEST(Nats, ACursorThatIsAheadOfItsNodeIsNoGap) {
  const NatsServer broker;
  NodeProcess ahead(broker.url());
  NodeProcess behind(broker.url());
  behind.freeze();
  const Received seen = ahead.publish_batch("news", 5000).back();
  const Received missed = ahead.publish("news", "missed");

  behind.process().send_signal(SIGCONT);

  EXPECT_EQ(behind.resume(seen).next(), missed);
}

TEST(Nats, ManyPublishersShareOneConnection) {
  const NatsServer broker;
  NodeProcess node(broker.url());
  NodeListener listener = node.listen("news");

  std::vector<std::future<std::vector<Received>>> publishers(8);
  for (auto& publisher : publishers) {
    publisher = std::async(std::launch::async, [&] { return node.publish_batch("news", 200); });
  }

  const std::vector received = listener.next(publishers.size() * 200);
  for (auto& publisher : publishers) {
    auto place = received.begin();
    for (const Received& sent : publisher.get()) {
      place = std::find(place, received.end(), sent);
      ASSERT_NE(place, received.end()) << sent << " is missing, or out of order";
    }
  }
}

TEST(Nats, APayloadOfTheLargestSizeArrives) {
  const NatsServer broker;
  NodeProcess node(broker.url());
  NodeListener listener = node.listen("news");

  const Received sent = node.publish("news", std::string(Limits().message_size, 'x'));

  EXPECT_EQ(listener.next(), sent);
}

TEST(Nats, APayloadThatTheBrokerWouldNotTakeRefusesItsWholeBatch) {
  const NatsServer broker("max_payload: 4096");
  NodeProcess node(broker.url());
  NodeListener listener = node.listen("news");
  const Json batch = {{{"topic", "news"}, {"data", "small"}},
                      {{"topic", "news"}, {"data", std::string(4097, 'x')}}};

  const Reply answer = node.request("POST", "/topics", batch.dump());
  const Received sent = node.publish("news", std::string(4096, 'x'));

  EXPECT_EQ(answer.status, 413);
  EXPECT_THAT(answer.body, HasSubstr("4096"));
  EXPECT_EQ(listener.next(), sent);
}

TEST(Nats, ForeignMessagesAreNeitherDeliveredNorAGap) {
  const NatsServer broker;
  NodeProcess node(broker.url());
  NodeListener listener = node.listen("news");
  const Received before = node.publish("news", "before");

  const std::string prefix = broker.subject_prefix();
  for (const char* rest : {"other", "topic.!.0", "topic.\xFF.0", "topic._w.0", "topic.bmV3cw",
                           "topic.more.bmV3cw.0"}) {
    EXPECT_TRUE(broker.ask(prefix + rest, "foreign").contains("seq")) << rest;
  }
  broker.ask(prefix + "other", "", "Status: 503\r\n");
  broker.ask(prefix + "other", "", "Status: 100\r\nNats-Last-Stream: 99\r\n");
  const Received after = node.publish("news", "after");

  EXPECT_EQ(listener.next(2), (std::vector{before, after}));
  EXPECT_EQ(node.resume(before).next(), after);
  node.wait_for_log("ignoring what no gateway has published");
}

TEST(Nats, TheNodeThatStartedLastSetsTheLimitsAndKeepsTheRest) {
  const NatsServer broker;
  NodeProcess first(broker.url());
  const Received seen = first.publish("news", "seen");
  Json config = broker.stream_config();
  config["description"] = "an operator's";
  broker.ask("$JS.API.STREAM.UPDATE.netpark", config.dump());

  NodeProcess second(broker.url(), {"--history-size", "64m", "--history-age", "30s"});
  const Received sent = second.publish("news", "sent");

  config = broker.stream_config();
  EXPECT_EQ(config.at("max_bytes"), 64 << 20);
  EXPECT_EQ(config.at("max_age"), 30'000'000'000);
  EXPECT_EQ(config.at("max_msgs_per_subject"), -1);
  EXPECT_EQ(config.at("description"), "an operator's");
  EXPECT_EQ(first.resume(seen).next(), sent);
}

TEST(Nats, AStreamThatNoGatewayMadeIsLeftAlone) {
  const NatsServer broker;
  broker.ask("$JS.API.STREAM.CREATE.netpark", R"({"name": "netpark", "subjects": ["orders.>"]})");
  const Json config = broker.stream_config();

  EXPECT_THAT(NodeProcess(broker.url()).failure(), HasSubstr("no gateway has made it"));
  EXPECT_EQ(broker.stream_config(), config);
}

TEST(Nats, DisconnectingAUserReachesEveryNode) {
  const std::string key(32, 'k');
  const auto expiry = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()) +
                      std::chrono::hours(1);
  const auto query_for = [&](const std::string& user) {
    return "?token=" + make_token({user, {"*"}, {"*"}, /*admin=*/true, expiry}, key);
  };
  const NatsServer broker;
  NodeProcess first(broker.url(), {"--key", key});
  NodeProcess second(broker.url(), {"--key", key});
  NodeListener ann_on_first = first.listen("news" + query_for("ann"));
  NodeListener ann_on_second = second.listen("news" + query_for("ann"));
  NodeListener bob = second.listen("news" + query_for("bob"));

  EXPECT_EQ(first.request("DELETE", "/users/ann/connections" + query_for("root")).status, 204);
  EXPECT_EQ(first.request("POST", "/topics/news" + query_for("root"), "later").status, 200);

  EXPECT_EQ(ann_on_first.close_code(), 4403);
  EXPECT_EQ(ann_on_second.close_code(), 4403);
  EXPECT_EQ(bob.next().data, "later");
}

TEST(Nats, CredentialsAreUsedAndNeverShown) {
  NatsServer broker("authorization { user: ann, password: s3cret }");
  NodeProcess wrong("nats://ann:s3cretive@" + broker.address());
  NodeProcess malformed("nats://ann:s3cret,ive@" + broker.address());
  NodeProcess plain("tls://ann:s3cret@" + broker.address());
  NodeProcess right("nats://ann:s3cret@" + broker.address());
  right.publish("news", "hello");

  for (NodeProcess* refused : {&wrong, &malformed, &plain}) {
    EXPECT_THAT(refused->failure(), AllOf(HasSubstr("cannot use NATS"), Not(HasSubstr("s3cret"))));
  }
  broker.stop();
  const std::string refusal = right.request("POST", "/topics/news").body;
  EXPECT_THAT(refusal + right.stop(), Not(HasSubstr("s3cret")));
}

TEST(Nats, ASchemeThatWouldMeanAPlainConnectionIsRefused) {
  for (const std::string scheme : {"TLS", "wss"}) {
    const Settings settings{.nats = {.url = "nats://127.0.0.1," + scheme + "://s3cret@127.0.0.1"}};
    EXPECT_THAT([&] { validate(settings); }, testing::ThrowsMessage<std::invalid_argument>(AllOf(
                                                 HasSubstr("tls://"), Not(HasSubstr("s3cret")))));
  }
}

TEST(Nats, OverTlsTheBrokerMustHaveItsHostsCertificate) {
  netpark::test::ScratchFolder folder;
  const auto config_for = [&folder](const std::string& name, const netpark::test::KeyPair& pair) {
    folder.put(name, pair.certificate + pair.key);
    const std::string file = Json((folder.path() / name).string()).dump();
    return "tls { cert_file: " + file + ", key_file: " + file + " }";
  };
  const netpark::test::KeyPair& root = netpark::test::test_root();
  const NatsServer right(config_for("right.pem", root.issue()));
  const NatsServer other(config_for("other.pem", root.issue({.names = "DNS:other.test"})));
  folder.put("root.pem", root.certificate);
  const std::string trust = "SSL_CERT_FILE=" + (folder.path() / "root.pem").string();

  NodeProcess untrusting("tls://" + right.address());
  NodeProcess misled("tls://" + other.address(), {}, {trust});
  NodeProcess node("tls://" + right.address(), {}, {trust});

  EXPECT_EQ(node.request("POST", "/topics/news").status, 200);
  EXPECT_THAT(untrusting.failure(), HasSubstr("SSL"));
  EXPECT_THAT(misled.failure(), HasSubstr("SSL"));
}

void expect_to_give_up_handshake(std::chrono::milliseconds limit, const std::stop_token& stop) {
  std::promise<void> greeted;
  std::promise<void> given_up;
  const cli::test::ScriptedServer broker([&](const cli::test::Socket& client) {
    client.write("INFO {\"tls_required\": true}\r\n");
    (void)client.read(1);
    greeted.set_value();
    given_up.get_future().wait();
  });
  const auto connect = [&] {
    const nats::Connection connection({"tls://" + broker.address()}, limit, stop,
                                      std::make_shared<nats::Mailbox>());
  };

  EXPECT_THAT(connect, testing::ThrowsMessage<nats::Failure>(HasSubstr("no answer in time")));
  greeted.get_future().wait();
  given_up.set_value();
}

TEST(Nats, AHandshakeThatNeverEndsIsGivenUp) {
  expect_to_give_up_handshake(std::chrono::milliseconds(200), {});
}

TEST(Nats, AShutdownDoesNotWaitOutAHandshake) {
  const std::stop_source shutdown;
  shutdown.request_stop();
  expect_to_give_up_handshake(std::chrono::hours(1), shutdown.get_token());
}

TEST(Nats, APermissionThatTheAccountLacksIsLogged) {
  const NatsServer broker(R"(authorization { users: [
    {user: ann, password: s3cret, permissions: {publish: ["netpark.>"]}}]})");
  NodeProcess node("nats://ann:s3cret@" + broker.address());

  node.wait_for_log(R"(Permissions Violation for Publish to "$JS.API.STREAM.INFO.netpark")");
  node.kill();
}

TEST(Nats, AnyOneOfSeveralUrlsWillDo) {
  NatsServer gone;
  gone.stop();
  const NatsServer broker;
  NodeProcess alone(gone.url());
  NodeProcess node(gone.url() + ", " + broker.url());

  EXPECT_THAT(alone.failure(), HasSubstr("cannot use NATS at " + gone.url()));
  EXPECT_EQ(node.request("POST", "/topics/news").status, 200);
}

TEST(Nats, ConnectingChangesNoSignalHandler) {
  const NatsServer broker;
  const Settings settings{.nats = {.url = broker.url()}};
  Metrics metrics;
  Hub hub(settings, metrics);
  const auto former = std::signal(SIGPIPE, SIG_DFL);

  EXPECT_TRUE(run(connect_to_nats(settings, hub))->is_up());

  EXPECT_EQ(std::signal(SIGPIPE, former), SIG_DFL);
}

}  // namespace
}  // namespace netpark::gateway::test
