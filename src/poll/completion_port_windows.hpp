#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <span>

#include "poll/seam.hpp"
#include "sys/windows.hpp"

namespace netpark::poll {

/// Turns the signal of an event or a timer into a packet on a port, through the system's thread
/// pool. A port cannot wait for such an object by itself.
class Relay {
 public:
  /// Throws `std::system_error`.
  explicit Relay(OVERLAPPED& packet);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  /// Posts the packet once, when `object` is signalled. The last one has been taken from its port.
  void arm(HANDLE object, HANDLE port) noexcept;

 private:
  static void CALLBACK post(PTP_CALLBACK_INSTANCE instance, void* relay, PTP_WAIT wait,
                            TP_WAIT_RESULT result) noexcept;

  OVERLAPPED& packet_;
  HANDLE port_ = nullptr;
  PTP_WAIT wait_;
};

/// An I/O completion port, with a precise time limit and a way to wake it.
class CompletionPort {
 public:
  /// Throws `std::system_error`.
  CompletionPort();

  [[nodiscard]] HANDLE get() const noexcept { return port_.get(); }

  /// A batch of packets, which lasts until the next call. It may return early and empty.
  std::span<OVERLAPPED* const> wait(Timeout timeout);
  /// Ends the current `wait`, or else the next. From any thread.
  void wake() noexcept;

 private:
  using TimePoint = std::chrono::steady_clock::time_point;

  /// Small enough that a socket is still in the CPU's cache when its reply is sent.
  static constexpr std::size_t batch_size = 64;

  DWORD prepare_to_wait(Timeout timeout) noexcept;

  sys::KernelObject port_;
  std::array<OVERLAPPED*, batch_size> packets_{};

  OVERLAPPED wake_packet_{};
  std::atomic<bool> is_woken_{false};

  sys::PreciseTimer timer_;
  OVERLAPPED timer_packet_{};
  Relay timer_relay_{timer_packet_};
  TimePoint timer_due_ = TimePoint::max();  // That, unless its packet is to come.
};

}  // namespace netpark::poll
