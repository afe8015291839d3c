#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <netpark/runtime/process.hpp>

#include "examples/running_example.hpp"
#include "fiber/switch_notes.hpp"

namespace netpark::test {
namespace {

using cli::test::Socket;
using testing::HasSubstr;

#if defined(NETPARK_THREAD_SANITIZER)
constexpr std::uint64_t largest_crowd = 200;  // It needs most of a megabyte for each fiber.
#elif defined(_WIN32)
constexpr std::uint64_t largest_crowd =
    1000;  // Wine's one server holds both ends of every connection.
#else
constexpr std::uint64_t largest_crowd = 10'000;
#endif

class JsonServer : public testing::Test {
 protected:
  void TearDown() override {
    if (!stopped_) expect_clean_exit_on(SIGTERM);
  }

  void expect_clean_exit_on(int signal) {
    stopped_ = true;
    const auto outcome = server_.stop(signal);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.errors, "");
  }

  /// All that the server says before it hangs up.
  [[nodiscard]] std::string last_words_to(const std::string& request) const {
    const Socket client = server_.connect();
    client.write(request);
    std::string reply;
    for (std::string byte; !(byte = client.read(1)).empty();) reply += byte;
    return reply;
  }

  RunningExample server_{"json-server"};
  bool stopped_ = false;
};

void expect_sum(const Socket& client, std::size_t sum) {
  const std::string reply = R"({"sum":)" + std::to_string(sum) + ".0}\n";
  EXPECT_EQ(client.read(reply.size()), reply);
}

TEST_F(JsonServer, AnswersPipelinedRequestsInOrder) {
  const Socket client = server_.connect();
  client.write(R"({"add": [1, 2]} {"add": []}{"add": [40, 2]})");
  for (const std::size_t sum : {3U, 0U, 42U}) expect_sum(client, sum);
}

TEST_F(JsonServer, ServesACrowdThatIsAllInsideTheParserAtOnce) {
  const std::uint64_t crowd = std::min(largest_crowd, raise_open_file_limit().value() - 100);
  std::vector<Socket> clients;
  for (std::size_t index = 0; index < crowd; ++index) {
    // The first answer goes out only when the fiber has to wait for the rest of the second request.
    clients.emplace_back(server_.connect()).write(R"({"add": [7]} {"add": [1, )");
    if (index >= 100) expect_sum(clients[index - 100], 7);  // Keeps within any backlog.
  }
  for (std::size_t index = crowd - 100; index < crowd; ++index) expect_sum(clients[index], 7);

  for (std::size_t index = 0; index < crowd; ++index) {
    clients[index].write(std::to_string(index) + "]}");
  }
  for (std::size_t index = 0; index < crowd; ++index) expect_sum(clients[index], index + 1);
  expect_clean_exit_on(SIGTERM);  // It closes first, so no client's port stays in TIME_WAIT.
}

TEST_F(JsonServer, NamesWhatIsWrongWithARequest) {
  EXPECT_THAT(last_words_to("{]"), HasSubstr("syntax error"));
  EXPECT_THAT(last_words_to("\"\xff\""), HasSubstr("UTF-8"));
  EXPECT_THAT(last_words_to("{}"), HasSubstr("key 'add' not found"));
  EXPECT_THAT(last_words_to(R"({"add": ["one"]})"), HasSubstr("must be number"));
}

TEST_F(JsonServer, RefusesAnEndlessRequest) {
  EXPECT_THAT(last_words_to('"' + std::string(100'000, 'a')), HasSubstr("too long"));
}

TEST_F(JsonServer, SurvivesTheDeepestNestingThatFitsARequest) {
  const std::string nest = std::string(8100, '[') + std::string(8100, ']');
  const Socket client = server_.connect();
  client.write(R"({"add": [5], "ignored": )" + nest + "}");
  expect_sum(client, 5);
  EXPECT_THAT(last_words_to(R"({"add": )" + nest + "}"), HasSubstr("must be number"));
  EXPECT_THAT(last_words_to(std::string(100'000, '[')), HasSubstr("too long"));
}

TEST_F(JsonServer, StopsWithARequestHalfRead) {
  const Socket client = server_.connect();
  client.write(R"({"add": [7]} {"add": [)");
  expect_sum(client, 7);
  expect_clean_exit_on(SIGINT);
}

}  // namespace
}  // namespace netpark::test
