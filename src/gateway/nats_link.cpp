#include "gateway/nats_link.hpp"

#include <cstdint>
#include <random>
#include <stop_token>

#include <netpark/runtime/cancellation.hpp>

namespace netpark::gateway::nats {

std::chrono::milliseconds staggered_pause() {
  std::random_device source;
  return std::chrono::milliseconds(std::uniform_int_distribution(50, 250)(source));
}

Task<> Link::open(const std::vector<std::string>& urls) {
  // Each server's name may have to wait for a second name server.
  const std::chrono::seconds limit = 2 * patience * std::ssize(urls);
  const auto connect = [&](const std::stop_token& stop) {
    connection_ = std::make_unique<Connection>(urls, limit, stop, mailbox_);
    inbox_ = connection_->inbox();
    delivery_subject_ = connection_->delivery_subject();
    max_payload_ = connection_->max_payload();
  };
  or_failure(co_await blocking(thread_, connect));
}

Task<> Link::close() {
  mailbox_->on_closed();
  (void)co_await shielded({}, blocking(thread_, [this] { connection_.reset(); }));
}

Task<std::vector<Buffer>> Link::ask(std::span<const Request> requests, Deadline deadline) {
  Mailbox::Replies replies(*mailbox_, requests.size());
  // Once this has begun, cancelling does not stop it, or a client that left would cut a batch.
  const auto send = [&] {
    std::uint64_t number = replies.first_number();
    for (const Request& request : requests) {
      if (deadline.has_passed()) break;
      publish(request.subject, inbox_ + std::to_string(number++), request.payload);
    }
  };
  or_failure(co_await with_deadline(deadline, blocking(thread_, send)));
  or_failure(co_await with_deadline(deadline, replies.wait()));
  co_return replies.take();
}

Task<> Link::tell(const std::string& subject) {
  const auto send = [&] { publish(subject, {}, {}); };
  or_failure(co_await with_timeout(patience, blocking(thread_, send)));
}

Task<std::vector<Message>> Link::receive() {
  or_failure(co_await with_timeout(patience, mailbox_->wait_for_deliveries()));
  co_return mailbox_->take_deliveries();
}

void Link::publish(const std::string& subject, const std::string& reply_to, Bytes payload) {
  mailbox_->throw_if_failed();  // It has, if the connection is gone.
  try {
    connection_->publish(subject, reply_to, payload);
  } catch (const Failure&) {
    mailbox_->on_closed();  // A part of the message may have been written.
    throw;
  }
}

}  // namespace netpark::gateway::nats
