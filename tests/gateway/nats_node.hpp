#pragma once

#include <cstddef>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/command.hpp"
#include "gateway/harness.hpp"

namespace netpark::gateway::test {

/// A message, or a gap, which has only a topic.
struct Received {
  std::string topic;
  std::string id;
  std::string data;

  static Received gap(std::string topic) { return {.topic = std::move(topic)}; }
  friend bool operator==(const Received&, const Received&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Received& received) {
    if (received.id.empty()) return out << "a gap in " << received.topic;
    return out << received.id << " in " << received.topic << ": " << received.data.substr(0, 40);
  }
};

/// A subscriber. It throws if its stream ends.
class NodeListener {
 public:
  NodeListener(const Address& node, std::string_view target) : stream_(node, target) {}

  Received next();
  std::vector<Received> next(std::size_t count);
  /// Of the event that ends the stream, which must be the next.
  int close_code() { return stream_.next_data().at("code"); }

 private:
  StreamClient stream_;
};

/// `netpark gateway --nats URL`, as a process. Unless it was killed, it must end well.
class NodeProcess {
 public:
  /// It does not wait for the process to be ready, so that several can start at once.
  explicit NodeProcess(const std::string& url, const std::vector<std::string>& options = {},
                       const std::vector<std::string>& environment = {});
  ~NodeProcess();

  [[nodiscard]] cli::test::Command& process() noexcept { return process_; }
  /// Gives its log.
  std::string stop();
  /// Waits for it to fail, and gives its log.
  std::string failure();
  void kill();
  /// Returns once it has stopped running. SIGCONT lets it go on.
  void freeze();
  void wait_for_log(std::string_view text);

  Reply request(std::string method, std::string_view target, std::string_view body = {});
  /// Throws unless it is acknowledged.
  Received publish(const std::string& topic, const std::string& data);
  std::vector<Received> publish_batch(const std::string& topic, std::size_t count);
  /// `topics` may have a query.
  NodeListener listen(const std::string& topics);
  NodeListener resume(const Received& last) { return listen(last.topic + "?since=" + last.id); }

  /// Waits until it is ready.
  const Address& address();

 private:
  cli::test::Command process_;
  std::optional<Address> address_;
  bool has_ended_ = false;
};

}  // namespace netpark::gateway::test
