#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include <netpark/base/buffer.hpp>
#include <netpark/sync/event.hpp>
#include <netpark/sync/oneshot.hpp>

#include "gateway/nats_connection.hpp"

namespace netpark::gateway::nats {

/// Hands what a connection receives from nats.c's thread to the tasks that wait for it.
class Mailbox final : public Recipient {
 public:
  /// The replies to some requests, which have consecutive numbers. The last token of a reply's
  /// subject is that number.
  class Replies {
   public:
    Replies(Mailbox& mailbox, std::size_t count);
    Replies(const Replies&) = delete;
    Replies& operator=(const Replies&) = delete;
    ~Replies();

    [[nodiscard]] std::uint64_t first_number() const noexcept { return first_number_; }
    /// Waits until all are there, or the mailbox has failed.
    ReceiveOperation<bool> wait() const noexcept { return is_over_.receive(); }
    /// After `wait`. Throws the mailbox's `Failure` if one is missing.
    std::vector<Buffer> take();

   private:
    friend class Mailbox;

    Mailbox& mailbox_;
    std::uint64_t first_number_ = 0;
    Oneshot<bool> is_over_;
    // Guarded by the mailbox's lock.
    std::vector<Buffer> payloads_;  // No reply of JetStream's is empty.
    std::size_t missing_;
  };

  /// Waits until there are deliveries, or the mailbox has failed.
  Event::WaitOperation wait_for_deliveries() noexcept { return has_news_.wait(); }
  /// What a consumer has sent, in order, which may be nothing. Throws `Failure` once there is no
  /// more to come.
  std::vector<Message> take_deliveries();

  /// Ends every wait, and takes nothing more. The first reason stands.
  void fail(const char* reason) noexcept;
  void throw_if_failed();

  void on_message(Message message) override;
  void on_closed() noexcept override { fail("the connection has ended"); }

 private:
  // Each wakes its task only after the lock is free, which the task would otherwise wait for.
  void add_reply(Message reply);
  void add_delivery(Message delivery);
  void fail_locked(const char* reason) noexcept;

  Event has_news_;

  std::mutex mutex_;                           // Guards what follows.
  std::map<std::uint64_t, Replies*> awaited_;  // By their first number.
  std::uint64_t next_number_ = 1;
  std::vector<Message> deliveries_;
  std::size_t delivery_bytes_ = 0;
  const char* failure_ = nullptr;
};

}  // namespace netpark::gateway::nats
