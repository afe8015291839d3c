#pragma once

// A stream whose transport is another stream, with an engine between the two.
//
// An operation waits here, never in the inner stream, so it can leave at any moment. What waits
// there is an errand, which has no task and is never called off:
//
// - The fetch reads ciphertext. It goes out only for an operation that the engine cannot serve, so
//   a connection that nobody reads holds one read's worth at most.
// - The barrier is an empty write. All ciphertext goes to the inner outbox, in whole records, and a
//   write encrypts its next part only when the barrier is back. So a write that is cut off has an
//   exact count, an alert never waits for a writer, and closing sees both off.
//
// Locks are taken in the order: this endpoint's, `engine_lock_`, the inner endpoint's. Starting an
// inner operation may finish others, so it is done under none of them.

#include <array>
#include <memory>
#include <mutex>
#include <system_error>

#include <netpark/io/conn.hpp>
#include <netpark/tls/session.hpp>

#include "io/stream.hpp"
#include "tls/engine.hpp"

namespace netpark::tls::detail {

class TlsStream final : public netpark::detail::Stream {
 public:
  /// The engine has finished its handshake over `inner`.
  TlsStream(Conn inner, std::unique_ptr<Engine> engine) noexcept;

  [[nodiscard]] Info info();
  std::error_code update_keys() noexcept;

  [[nodiscard]] std::error_code explain(std::errc error) const noexcept override;
  [[nodiscard]] std::uint32_t progress() noexcept override { return inner().progress(); }

 private:
  using Lock = std::unique_lock<netpark::detail::SpinLock>;
  using Outbox = netpark::detail::Outbox;

  struct DropReference {
    void operator()(TlsStream* stream) const noexcept { stream->drop_reference(); }
  };
  using Reference = std::unique_ptr<TlsStream, DropReference>;

  class Errand final : public netpark::detail::EndpointOperation {
   public:
    Errand(Stream& inner, netpark::detail::WaitKind waiting, Kind what) noexcept
        : EndpointOperation(&inner, waiting, what) {}

    [[nodiscard]] bool is_out() const noexcept { return sender != nullptr; }
    [[nodiscard]] std::error_code cause() const noexcept;
    /// For a branch of `try_select`, it looks at once rather than in the next batch.
    void match_pace_of(const EndpointOperation& served) noexcept {
      eager = (served.*&Errand::must_not_wait)();
    }

    Reference sender;

   private:
    void finish() noexcept override { sender->on_return(*this); }
  };

  /// What was decided under the lock, and is done after it. Both arrays go by direction.
  struct Plan {
    std::array<Operation*, 2> finished{};
    std::array<Errand*, 2> errands{};
    Outbox* outbox = nullptr;
  };

  bool transfer(Operation& operation) noexcept override;
  bool flush(Operation& barrier) noexcept override { return transfer(barrier); }
  bool withdraw(Operation& operation) noexcept override;
  void end_writing() noexcept override;
  void release(Closing how) noexcept override;
  [[nodiscard]] sys::Handle socket() const noexcept override {
    return static_cast<sys::Handle>(inner_.native_handle());
  }

  [[nodiscard]] Stream& inner() const noexcept { return static_cast<Stream&>(fetch_.endpoint()); }
  void on_return(Errand& errand) noexcept;
  bool settle(Lock& lock, const Operation* own, Reference& spare) noexcept;
  void say_goodbye() noexcept;

  // These are called under `engine_lock_`. The two that take an operation say if it has finished.
  Plan make_plan(Reference& spare) noexcept;
  bool read(Operation& read, Plan& plan) noexcept;
  bool write(Operation& write, Plan& plan) noexcept;
  bool wait_for_input(Operation& operation, Plan& plan) noexcept;
  bool fail(Operation& operation, std::error_code cause) noexcept;
  Reference take_back(Errand& errand) noexcept;
  Outbox* queue_output() noexcept;

  Conn inner_;
  netpark::detail::SpinLock engine_lock_;  // Guards all that follows.
  std::unique_ptr<Engine> engine_;
  std::array<Operation*, 2> waiting_{};
  Errand fetch_;
  Errand barrier_;
  /// Why each direction of the inner stream is over, if it is.
  std::array<std::error_code, 2> inner_end_;
  /// Why each direction's operations fail. Written once, and then read with no lock.
  std::array<std::error_code, 2> failure_;
};

}  // namespace netpark::tls::detail
