#pragma once

// What a `UdpSocket` is a handle to.
//
// A receive that finds the inbox empty fills it with one call, and the next ones take from it.
// While it has more, the task is expected back at once, so the outbox holds that task's replies,
// and the reply to the last request takes them all along in one call. In case there is no such
// reply, a task is started with the first that is held: it runs when the sender waits, and sends
// what is left.

#include <atomic>
#include <chrono>

#include <netpark/net/udp.hpp>
#include <netpark/runtime/task.hpp>

#include "base/rate_limit.hpp"
#include "io/endpoint.hpp"
#include "net/udp_inbox.hpp"
#include "net/udp_outbox.hpp"
#include "poll/descriptor.hpp"

namespace netpark::detail {

class UdpEndpoint final : public Endpoint {
 public:
  /// `remote` is empty unless the socket is connected.
  UdpEndpoint(sys::OwnedHandle socket, const Address& local, const Address& remote,
              const UdpOptions& options) noexcept;

  [[nodiscard]] const Address& address() const noexcept override {
    return remote_.family() != Address::Family::none ? remote_ : local_;
  }
  [[nodiscard]] const Address& local_address() const noexcept { return local_; }
  [[nodiscard]] const Address& remote_address() const noexcept { return remote_; }

  /// The error of the first held reply that has failed since the last call.
  Result<void> take_reply_failure();

 private:
  bool begin(Operation& operation) noexcept override;
  bool is_over(Operation& operation) noexcept override;
  bool withdraw(Operation& operation) noexcept override;
  void release(Closing how) noexcept override;
  [[nodiscard]] sys::Handle socket() const noexcept override { return descriptor_.handle.get(); }

  bool begin_send(DatagramSend& send) noexcept;
  bool hand_to_driver(Operation& operation, poll::Attempt& attempt) noexcept;
  void see_to_held_replies() noexcept;
  /// The operation keeps the endpoint's memory alive.
  Task<> send_held_replies(SendBatchOperation send_nothing_more);

  poll::Descriptor descriptor_;
  Address local_;
  Address remote_;
  UdpInbox inbox_;
  UdpOutbox outbox_;
  bool holds_replies_;
  /// `send_held_replies` has been started, and is yet to run.
  std::atomic<bool> is_sender_due_{false};
  RateLimit complaints_{std::chrono::seconds(10)};
};

}  // namespace netpark::detail
