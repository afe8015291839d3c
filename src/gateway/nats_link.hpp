#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <netpark/base/buffer.hpp>
#include <netpark/runtime/blocking.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/task.hpp>

#include "gateway/nats_connection.hpp"
#include "gateway/nats_mailbox.hpp"

namespace netpark::gateway::nats {

struct Request {
  std::string subject;
  Buffer payload;
};

/// It varies, so that the nodes do not all act at once.
std::chrono::milliseconds staggered_pause();

/// Gives a wait's value. Throws `Failure` if it was cancelled, or the broker took too long.
template <class T>
T or_failure(Result<T> waited) {
  if (waited) return *std::move(waited);
  throw Failure(waited.error() == Errc::timeout ? "no answer in time" : waited.error().message());
}

/// A `Connection` for tasks. All that could block is done on one thread, which does not wait for
/// replies, so any number of requests can be under way.
///
/// Every method throws `Failure`, also when it is cancelled or has run out of `patience`.
class Link {
 public:
  /// `thread` must be a pool of one, and outlive the link.
  explicit Link(const BlockingPool& thread) noexcept : thread_(thread) {}

  Task<> open(const std::vector<std::string>& urls);
  /// Fails all that is under way at once, and then waits for nats.c. It cannot be cancelled.
  Task<> close();

  [[nodiscard]] std::size_t max_payload() const noexcept { return max_payload_; }
  /// What is sent here comes out of `receive`.
  [[nodiscard]] const std::string& delivery_subject() const noexcept { return delivery_subject_; }

  /// Sends one or more requests, in order, and gives their replies. Any task may call it.
  Task<std::vector<Buffer>> ask(std::span<const Request> requests, Deadline deadline = patience);
  /// Sends an empty message.
  Task<> tell(const std::string& subject);
  /// Waits for a consumer's next messages.
  Task<std::vector<Message>> receive();

 private:
  /// Only for `thread_`.
  void publish(const std::string& subject, const std::string& reply_to, Bytes payload);

  const BlockingPool& thread_;
  const std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  std::unique_ptr<Connection> connection_;  // Only for `thread_`.
  std::string inbox_;
  std::string delivery_subject_;
  std::size_t max_payload_ = 0;
};

}  // namespace netpark::gateway::nats
