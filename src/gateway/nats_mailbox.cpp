#include "gateway/nats_mailbox.hpp"

#include <charconv>
#include <iterator>
#include <string_view>
#include <utility>

namespace netpark::gateway::nats {
namespace {

/// Flow control keeps the broker within 32 MiB of the mirror, so this is only a last resort. It
/// loses nothing, since the next connection starts from the cursor.
constexpr std::size_t most_delivery_bytes = std::size_t{128} << 20;

}  // namespace

Mailbox::Replies::Replies(Mailbox& mailbox, std::size_t count)
    : mailbox_(mailbox), payloads_(count), missing_(count) {
  const std::scoped_lock lock(mailbox.mutex_);
  if (mailbox.failure_ != nullptr) throw Failure(mailbox.failure_);
  first_number_ = mailbox.next_number_;
  mailbox.next_number_ += count;
  mailbox.awaited_.emplace(first_number_, this);
}

Mailbox::Replies::~Replies() {
  const std::scoped_lock lock(mailbox_.mutex_);
  mailbox_.awaited_.erase(first_number_);
}

std::vector<Buffer> Mailbox::Replies::take() {
  const std::scoped_lock lock(mailbox_.mutex_);
  if (missing_ > 0) throw Failure(mailbox_.failure_);
  return std::exchange(payloads_, {});
}

std::vector<Message> Mailbox::take_deliveries() {
  const std::scoped_lock lock(mutex_);
  if (failure_ == nullptr) {
    has_news_.reset();
  } else if (deliveries_.empty()) {
    throw Failure(failure_);
  }
  delivery_bytes_ = 0;
  return std::exchange(deliveries_, {});
}

void Mailbox::fail(const char* reason) noexcept {
  const std::scoped_lock lock(mutex_);
  fail_locked(reason);
}

void Mailbox::throw_if_failed() {
  const std::scoped_lock lock(mutex_);
  if (failure_ != nullptr) throw Failure(failure_);
}

void Mailbox::on_message(Message message) {
  if (message.kind == Message::Kind::no_responders) {
    fail("JetStream is not running, or the stream is gone");
  } else if (message.kind == Message::Kind::reply) {
    add_reply(std::move(message));
  } else {
    add_delivery(std::move(message));
  }
}

void Mailbox::add_reply(Message reply) {
  const auto token = std::string_view(reply.subject).substr(reply.subject.rfind('.') + 1);
  std::uint64_t number = 0;
  std::from_chars(token.data(), token.data() + token.size(), number);

  std::unique_lock lock(mutex_);
  if (failure_ != nullptr) return;
  // Whoever asked may have stopped waiting.
  const auto next = awaited_.upper_bound(number);
  if (next == awaited_.begin() || reply.payload.empty()) return;
  Replies& replies = *std::prev(next)->second;
  const std::uint64_t index = number - replies.first_number_;
  if (index >= replies.payloads_.size() || !replies.payloads_[index].empty()) return;

  replies.payloads_[index] = std::move(reply.payload);
  if (--replies.missing_ != 0) return;
  const Oneshot<bool> is_over = replies.is_over_;
  lock.unlock();
  (void)is_over.send(true);
}

void Mailbox::add_delivery(Message delivery) {
  std::unique_lock lock(mutex_);
  if (failure_ != nullptr) return;
  delivery_bytes_ += sizeof(Message) + delivery.subject.size() + delivery.payload.size();
  deliveries_.push_back(std::move(delivery));
  if (delivery_bytes_ > most_delivery_bytes) fail_locked("this node has fallen too far behind");
  if (deliveries_.size() != 1) return;
  lock.unlock();
  has_news_.set();
}

void Mailbox::fail_locked(const char* reason) noexcept {
  if (failure_ != nullptr) return;
  failure_ = reason;
  has_news_.set();
  for (const auto& [number, replies] : awaited_) (void)replies->is_over_.send(true);
}

}  // namespace netpark::gateway::nats
