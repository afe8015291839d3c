#include "net/udp_endpoint.hpp"

#include <exception>
#include <utility>

#include <netpark/base/log.hpp>
#include <netpark/runtime/job.hpp>

#include "poll/driver.hpp"

namespace netpark::detail {
namespace {

Error error_of(const UdpOutbox::Failure& failure) {
  return {std::make_error_code(failure.cause), name_of(WaitKind::write), failure.to};
}

}  // namespace

UdpEndpoint::UdpEndpoint(sys::OwnedHandle socket, const Address& local, const Address& remote,
                         const UdpOptions& options) noexcept
    : descriptor_(std::move(socket)),
      local_(local),
      remote_(remote),
      inbox_({descriptor_.handle.get(), local.family()}, local, options.largest_datagram),
      outbox_({descriptor_.handle.get(), local.family()}, local, remote),
      // A held reply could swallow the "refused" that a connected socket owes to its caller.
      holds_replies_(options.batch_replies && remote.family() == Address::Family::none) {}

bool UdpEndpoint::begin(Operation& operation) noexcept {
  if (operation.direction() == poll::outbound) {
    return begin_send(static_cast<DatagramSend&>(operation));
  }
  const bool has_room = !static_cast<DatagramReceive&>(operation).room().empty();
  return !has_room || !inbox_.is_empty() || hand_to_driver(operation, inbox_);
}

bool UdpEndpoint::begin_send(DatagramSend& send) noexcept {
  if (holds_replies_ && inbox_.has_datagrams() && send.may_be_held() &&
      outbox_.hold(send.datagrams().front())) {
    see_to_held_replies();
    return true;
  }
  // It seldom has to wait, and the driver has no cheaper way to make this call.
  const sys::Outcome<poll::Attempt::Progress> progress = outbox_.make(send);
  if (progress == poll::Attempt::Progress::finished) return true;
  if (!progress && !poll::says_to_try_again(progress.error())) return send.fail(progress.error());
  return hand_to_driver(send, outbox_);
}

bool UdpEndpoint::hand_to_driver(Operation& operation, poll::Attempt& attempt) noexcept {
  operation.descriptor = &descriptor_;
  operation.target = &attempt;
  return operation.start_io();
}

bool UdpEndpoint::is_over(Operation& operation) noexcept {
  if (operation.direction() == poll::outbound) return true;
  const std::span<Datagram> room = static_cast<DatagramReceive&>(operation).room();
  // One that has lost its `select` leaves the inbox to the next.
  if (operation.status != poll::Operation::Status::succeeded || room.empty() ||
      !operation.claim()) {
    return true;
  }
  const sys::Outcome<std::size_t> count = inbox_.take(room);
  if (!count) return operation.fail(count.error());
  operation.transferred = *count;
  return true;
}

bool UdpEndpoint::withdraw(Operation& operation) noexcept {
  return poll::Driver::cancel(descriptor_, operation);
}

void UdpEndpoint::release(Closing /*how*/) noexcept {
  outbox_.empty_now();
  inbox_.clear();
  poll::take_handle(descriptor_);
}

void UdpEndpoint::see_to_held_replies() noexcept {
  // The outbox's lock orders this with the task's look at the replies.
  if (is_sender_due_.load(std::memory_order_relaxed)) return;
  is_sender_due_.store(true, std::memory_order_relaxed);
  try {
    go(send_held_replies(SendBatchOperation(this, {})));
  } catch (const std::exception&) {
    is_sender_due_.store(false, std::memory_order_relaxed);
    outbox_.empty_now();
  }
}

Task<> UdpEndpoint::send_held_replies(SendBatchOperation send_nothing_more) {
  is_sender_due_.store(false, std::memory_order_relaxed);
  // A deadline or a shutdown ends the waiting, but the replies were accepted.
  if (!co_await send_nothing_more) outbox_.empty_now();
  const auto failure = outbox_.take_failure_to_log();
  if (failure && complaints_.allow()) {
    log(LogLevel::warning, error_of(*failure).message() + "; a reply was not sent");
  }
}

Result<void> UdpEndpoint::take_reply_failure() {
  const auto failure = outbox_.take_failure();
  if (!failure) return {};
  return std::unexpected(error_of(*failure));
}

}  // namespace netpark::detail
