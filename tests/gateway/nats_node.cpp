#include "gateway/nats_node.hpp"

#include <csignal>
#include <exception>
#include <iostream>
#include <sstream>
#include <stdexcept>

namespace netpark::gateway::test {
namespace {

std::vector<std::string> node_arguments(const std::string& url,
                                        const std::vector<std::string>& options,
                                        const std::vector<std::string>& environment) {
  std::vector<std::string> words = {"/usr/bin/env"};
  words.insert(words.end(), environment.begin(), environment.end());
  words.insert(words.end(), {NETPARK_PROGRAM, "gateway", "--listen", "127.0.0.1:0", "--workers",
                             "2", "--drain", "1ms", "--nats", url});
  words.insert(words.end(), options.begin(), options.end());
  return words;
}

}  // namespace

Received NodeListener::next() {
  const Json event = stream_.next_data();
  if (event.contains("gap")) return Received::gap(event.at("gap"));
  return {.topic = event.at("topic"), .id = event.at("id"), .data = event.at("data")};
}

std::vector<Received> NodeListener::next(std::size_t count) {
  std::vector<Received> events;
  while (events.size() < count) events.push_back(next());
  return events;
}

NodeProcess::NodeProcess(const std::string& url, const std::vector<std::string>& options,
                         const std::vector<std::string>& environment)
    : process_(node_arguments(url, options, environment)) {}

NodeProcess::~NodeProcess() {
  if (has_ended_) return;
  const std::string log = stop();
  if (testing::Test::HasFailure() || std::uncaught_exceptions() > 0) std::cerr << log;
}

std::string NodeProcess::stop() {
  has_ended_ = true;
  process_.send_signal(SIGCONT);
  process_.send_signal(SIGTERM);
  const cli::test::Outcome outcome = process_.finish();
  EXPECT_EQ(outcome.status, 0) << outcome.errors;  // The sanitizers report here too.
  return outcome.errors;
}

std::string NodeProcess::failure() {
  has_ended_ = true;
  const cli::test::Outcome outcome = process_.finish();
  EXPECT_EQ(outcome.status, 1) << outcome.errors;
  return outcome.errors;
}

void NodeProcess::kill() {
  has_ended_ = true;
  process_.send_signal(SIGKILL);
  process_.finish();
}

void NodeProcess::freeze() {
  address();
  process_.send_signal(SIGSTOP);
  EXPECT_TRUE(process_.wait_until_stopped());
}

void NodeProcess::wait_for_log(std::string_view text) {
  EXPECT_TRUE(process_.wait_for_error_text(text)) << "the node did not log: " << text;
}

Reply NodeProcess::request(std::string method, std::string_view target, std::string_view body) {
  return test::request(address(), std::move(method), target, body);
}

Received NodeProcess::publish(const std::string& topic, const std::string& data) {
  const std::string id = test::publish(address(), topic, data);
  return {.topic = topic, .id = id, .data = data};
}

std::vector<Received> NodeProcess::publish_batch(const std::string& topic, std::size_t count) {
  Json batch;
  std::vector<Received> messages;
  for (std::size_t index = 0; index < count; ++index) {
    messages.push_back({.topic = topic, .data = std::to_string(index)});
    batch.push_back({{"topic", topic}, {"data", messages.back().data}});
  }
  const Json ids = request("POST", "/topics", batch.dump()).json().at("ids");
  for (std::size_t index = 0; index < count; ++index) messages[index].id = ids.at(index);
  return messages;
}

NodeListener NodeProcess::listen(const std::string& topics) {
  return {address(), "/topics/" + topics};
}

const Address& NodeProcess::address() {
  if (!address_) {
    std::string word;
    std::istringstream(process_.read_output_line()) >> word >> word >> word;
    if (word.empty()) throw std::runtime_error("the node did not start");
    address_ = Address::parse(word).value();
  }
  return *address_;
}

}  // namespace netpark::gateway::test
