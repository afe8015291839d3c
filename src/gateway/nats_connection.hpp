#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include <netpark/base/buffer.hpp>

namespace netpark::gateway::nats {

/// How long the broker may take over anything, before it counts as gone.
inline constexpr std::chrono::seconds patience{5};

/// Its text is fit for a log or a client: it never quotes a URL, which may hold credentials.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Message {
  enum class Kind : std::uint8_t {
    reply,
    no_responders,
    stored,        // One of the stream's, from a consumer.
    heartbeat,     // Its sequence numbers are the last that the consumer has passed.
    flow_control,  // The consumer holds back until it is answered.
  };

  Kind kind = Kind::reply;
  std::string subject;
  Buffer payload;
  std::string answer_to;  // Not empty if the consumer waits for an answer.
  std::uint64_t stream_sequence = 0;
  std::uint64_t consumer_sequence = 0;
  std::int64_t stored_at = 0;  // In nanoseconds, by the broker's clock.
};

/// Called on a thread that all of nats.c's connections share, so it must not wait.
class Recipient {
 public:
  virtual void on_message(Message message) = 0;
  /// No later message counts. It may be called more than once.
  virtual void on_closed() noexcept = 0;

 protected:
  ~Recipient() = default;
};

/// One connection of nats.c's. It never reconnects, so no publish waits in a buffer for a broker
/// that is gone. Every call may block, and belongs on a thread that does nothing else.
class Connection {
 public:
  /// Connects to any one of `urls`, within `limit` or soon after a `stop`. Throws `Failure`.
  Connection(const std::vector<std::string>& urls, std::chrono::milliseconds limit,
             const std::stop_token& stop, const std::shared_ptr<Recipient>& recipient);
  ~Connection();

  /// The recipient gets whatever is sent to this, followed by one more token,
  [[nodiscard]] const std::string& inbox() const noexcept { return inbox_; }
  /// and what a consumer sends here.
  [[nodiscard]] std::string delivery_subject() const { return inbox_ + "from.stream"; }
  [[nodiscard]] std::size_t max_payload() const;

  /// `reply_to` may be empty. Throws `Failure`.
  void publish(const std::string& subject, const std::string& reply_to, Bytes payload);

 private:
  struct Handles;

  std::unique_ptr<Handles> handles_;
  std::string inbox_;
};

}  // namespace netpark::gateway::nats
