#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <system_error>
#include <vector>

#include <netpark/net/datagram.hpp>

#include "poll/custom_attempt.hpp"
#include "sys/datagram.hpp"

namespace netpark::detail {

/// What one call took from a UDP socket, and no receive has had yet: up to `sys::most_datagrams`,
/// or an error. It belongs to the first operation of the inbound lane.
class UdpInbox final : public poll::Attempt {
 public:
  UdpInbox(sys::UdpHandle socket, const Address& local, std::size_t largest_datagram) noexcept;

  /// For any thread.
  [[nodiscard]] bool has_datagrams() const noexcept {
    return has_datagrams_.load(std::memory_order_relaxed);
  }
  [[nodiscard]] bool is_empty() const noexcept { return !has_datagrams() && error_ == std::errc(); }

  /// Fills it, if it is empty.
  sys::Outcome<Progress> make(poll::Operation& operation) noexcept override;
  /// Hands over the first datagrams, or else the error.
  sys::Outcome<std::size_t> take(std::span<Datagram> into) noexcept;
  void clear() noexcept;

 private:
  /// Throws `std::bad_alloc`.
  sys::Outcome<Progress> fill();

  sys::UdpHandle socket_;
  Address local_;
  std::size_t largest_datagram_;
  // The last call is the forecast for the next.
  std::size_t last_count_ = sys::most_datagrams;
  bool expects_large_ = false;

  std::vector<Datagram> datagrams_;
  std::size_t taken_ = 0;
  std::errc error_{};  // The system gives it once, so it is kept for a receive that has not lost.
  std::atomic<bool> has_datagrams_{false};
};

}  // namespace netpark::detail
