// Nodes whose broker fails.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <csignal>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "gateway/nats_node.hpp"
#include "gateway/nats_server.hpp"

namespace netpark::gateway::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view went = "the broker is down";
constexpr std::string_view returned = "the broker is back";

/// Publishes 0, 1, 2 and so on, each once, from now until it is told to finish.
class NumberPublisher {
 public:
  explicit NumberPublisher(NodeProcess& node)
      : thread_([this, &node](const std::stop_token& stop) { publish(node, stop); }) {}

  /// Gives the messages that were acknowledged.
  std::vector<Received> finish() {
    thread_.request_stop();
    thread_.join();
    return acknowledged_;
  }

 private:
  void publish(NodeProcess& node, const std::stop_token& stop) {
    for (int number = 0; !stop.stop_requested(); ++number) {
      const std::string data = std::to_string(number);
      const Reply answer = node.request("POST", "/topics/news", data);
      if (answer.status == 200) {
        acknowledged_.push_back({"news", answer.json().at("id"), data});
      } else {
        EXPECT_EQ(answer.status, 503);
        std::this_thread::sleep_for(std::chrono::milliseconds(20));  // Each refusal is logged.
      }
    }
  }

  std::vector<Received> acknowledged_;
  std::jthread thread_;
};

/// The numbers must rise, and one that was acknowledged may be missing only where there is a gap.
void expect_all_or_a_gap(const std::vector<Received>& acknowledged,
                         const std::vector<Received>& received) {
  auto expected = acknowledged.begin();
  int previous = -1;
  bool follows_gap = false;
  for (const Received& message : received) {
    if (message.id.empty()) {
      follows_gap = true;
      continue;
    }
    const int number = std::stoi(message.data);
    ASSERT_GT(number, previous);
    for (; expected != acknowledged.end() && std::stoi(expected->data) <= number; ++expected) {
      const bool is_excused = follows_gap && expected->data != message.data;
      ASSERT_TRUE(is_excused || *expected == message)
          << "expected " << *expected << ", not " << message;
    }
    previous = number;
    follows_gap = false;
  }
  EXPECT_EQ(expected, acknowledged.end());
}

struct Restart {
  const char* name;
  int signal;
  bool keeps_store;
};

class NatsRestart : public testing::TestWithParam<Restart> {};

TEST_P(NatsRestart, EveryAcknowledgedMessageArrivesOnceOrThereIsAGap) {
  NatsServer broker;
  NodeProcess publishing(broker.url());
  publishing.address();
  NodeProcess listening(broker.url());
  NodeListener listener = listening.listen("news");
  NumberPublisher publisher(publishing);
  std::vector received = listener.next(100);
  const Received before_restart = received.back();

  broker.stop(GetParam().signal);
  publishing.wait_for_log(went);
  const Reply while_down = publishing.request("POST", "/topics/news", "refused");
  if (!GetParam().keeps_store) broker.wipe_store();
  broker.start();
  publishing.wait_for_log(returned);
  for (int count = 0; count < 100; ++count) received.push_back(listener.next());
  std::vector acknowledged = publisher.finish();
  acknowledged.push_back(publishing.publish("news", "999999999"));
  while (received.back() != acknowledged.back()) received.push_back(listener.next());

  EXPECT_EQ(while_down.status, 503);
  EXPECT_THAT(while_down.body, HasSubstr("nothing was published"));
  expect_all_or_a_gap(acknowledged, received);
  const Received gap = Received::gap("news");
  EXPECT_EQ(std::ranges::count(received, gap), GetParam().keeps_store ? 0 : 1);
  NodeProcess late(broker.url());
  EXPECT_EQ(late.resume(before_restart).next(), GetParam().keeps_store ? received[100] : gap);
}

INSTANTIATE_TEST_SUITE_P(Broker, NatsRestart,
                         testing::Values(Restart{"stopped", SIGTERM, true},
                                         Restart{"killed", SIGKILL, true},
                                         Restart{"wiped", SIGKILL, false}),
                         [](const auto& restart) { return restart.param.name; });

/// A broker that has stored one message for good, and then one that it will lose.
class NatsLostEnd : public testing::Test {
 protected:
  NatsLostEnd() {
    node.publish("news", "kept");
    broker.stop();
    broker.save_store();
    broker.start();
    node.wait_for_log(returned);
    lost = node.publish("news", "lost");
  }

  void lose_it() {
    broker.stop(SIGKILL);
    broker.restore_store();
    broker.start();
  }

  void give_its_number_out_again() const {
    const std::string news = broker.subject_prefix() + "topic.bmV3cw.0";
    EXPECT_EQ(broker.ask(news, "another").at("seq"), 2);
    broker.ask(news, "yet another");
  }

  void expect_gap_then_new_messages(NodeProcess& serving, NodeListener& listener) const {
    NodeListener resumed = serving.resume(lost);
    const std::vector expected = {Received::gap("news"), serving.publish("news", "new")};
    EXPECT_EQ(listener.next(2), expected);
    EXPECT_EQ(resumed.next(2), expected);
  }

  NatsServer broker;
  NodeProcess node{broker.url()};
  Received lost;
};

TEST_F(NatsLostEnd, IsAGap) {
  NodeListener listener = node.listen("news");

  lose_it();

  node.wait_for_log(returned);
  expect_gap_then_new_messages(node, listener);
}

TEST_F(NatsLostEnd, IsAGapThoughTheStreamHasGrownBack) {
  NodeListener listener = node.listen("news");
  node.freeze();

  lose_it();
  give_its_number_out_again();
  node.process().send_signal(SIGCONT);

  node.wait_for_log(returned);
  expect_gap_then_new_messages(node, listener);
}

TEST_F(NatsLostEnd, IsAGapThoughNoNodeSawIt) {
  node.kill();

  lose_it();
  give_its_number_out_again();

  NodeProcess late(broker.url());
  NodeListener listener = late.resume(lost);
  expect_gap_then_new_messages(late, listener);
}

TEST(NatsFaults, ADeletedStreamIsMadeAnewWithAGap) {
  const NatsServer broker;
  NodeProcess node(broker.url());
  const Received old = node.publish("news", "old");
  NodeListener listener = node.listen("news");

  broker.ask("$JS.API.STREAM.DELETE.netpark");
  EXPECT_EQ(node.request("POST", "/topics/news", "refused").status, 503);
  node.wait_for_log(returned);

  const std::vector expected = {Received::gap("news"), node.publish("news", "new")};
  EXPECT_EQ(listener.next(2), expected);
  EXPECT_EQ(node.resume(old).next(2), expected);
}

TEST(NatsFaults, APurgeIsAGapOnlyForWhoeverNeedsWhatItTook) {
  const NatsServer broker;
  NodeProcess early(broker.url());
  const Received first = early.publish("news", "first");
  const Received last = early.publish("news", "last");

  broker.ask("$JS.API.STREAM.PURGE.netpark");
  NodeProcess late(broker.url());
  const Received sent = late.publish("news", "sent");

  EXPECT_EQ(early.resume(first).next(2), (std::vector{last, sent}));
  EXPECT_EQ(late.resume(last).next(), sent);
  EXPECT_EQ(late.resume(first).next(2), (std::vector{Received::gap("news"), sent}));
}

TEST(NatsFaults, ANodeThatHasMissedMessagesForGoodSaysSo) {
  NatsServer broker;
  NodeProcess node(broker.url());
  NodeListener listener = node.listen("news");
  node.freeze();

  broker.stop();
  broker.start();
  broker.ask(broker.subject_prefix() + "topic.bmV3cw.0", "missed");
  broker.ask("$JS.API.STREAM.PURGE.netpark");
  node.process().send_signal(SIGCONT);

  EXPECT_EQ(listener.next(), Received::gap("news"));
}

TEST(NatsFaults, ABrokerThatHangsIsDownUntilItGoesOn) {
  const NatsServer broker;
  NodeProcess node(broker.url());
  NodeListener listener = node.listen("news");

  broker.freeze();
  // Together they are more than the socket takes, so that nats.c's write blocks.
  std::vector<std::future<Reply>> answers(12);
  for (auto& answer : answers) {
    answer = std::async(std::launch::async, [&] {
      return node.request("POST", "/topics/other", std::string(1 << 20, 'x'));
    });
  }
  for (auto& answer : answers) EXPECT_EQ(answer.get().status, 503);
  node.wait_for_log(went);
  broker.send_signal(SIGCONT);
  node.wait_for_log(returned);

  const Received sent = node.publish("news", "after");
  EXPECT_EQ(listener.next(), sent);
}

}  // namespace
}  // namespace netpark::gateway::test
