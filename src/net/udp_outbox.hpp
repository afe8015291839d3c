#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <optional>
#include <span>
#include <system_error>
#include <vector>

#include <netpark/net/datagram.hpp>

#include "poll/custom_attempt.hpp"
#include "sys/datagram.hpp"

namespace netpark::detail {

/// Sends a UDP socket's datagrams in order, behind the replies that it holds to share a call.
///
/// Whoever sent a held reply was told of success. So its error is kept apart, and is never given to
/// another send, which a peer could otherwise make fail by asking from an impossible address.
class UdpOutbox final : public poll::Attempt {
 public:
  struct Failure {
    std::errc cause;
    Address to;
  };

  UdpOutbox(sys::UdpHandle socket, const Address& local, const Address& remote) noexcept;

  /// Copies a reply, unless that is large, or those before it are many or have waited long.
  bool hold(const OutgoingDatagram& reply) noexcept;
  /// One call for held replies and then the datagrams of a `DatagramSend`.
  sys::Outcome<Progress> make(poll::Operation& operation) noexcept override;
  /// Sends the held replies that it can without waiting, and fails the rest.
  void empty_now() noexcept;

  /// The first failure of a held reply since the last call of the same function.
  std::optional<Failure> take_failure() noexcept;
  std::optional<Failure> take_failure_to_log() noexcept;

 private:
  struct Held {
    Buffer data;
    UdpPeer to;
  };

  [[nodiscard]] sys::Departure departure_for(Bytes data, const UdpPeer& to) const noexcept;
  /// How many of `own` it sent. An error is that of the first of them, or says to try again.
  sys::Outcome<std::size_t> send_locked(std::span<const OutgoingDatagram> own) noexcept;
  void fail_first_locked(std::errc cause) noexcept;

  sys::UdpHandle socket_;
  Address remote_;
  bool is_wildcard_;

  std::mutex mutex_;
  std::vector<Held> held_;
  std::chrono::steady_clock::time_point held_since_;
  std::optional<Failure> failure_;
  std::optional<Failure> failure_to_log_;
};

}  // namespace netpark::detail
