#pragma once

#include <atomic>

namespace netpark::detail {

/// Paces a loop that waits for another thread: it spins at first, then gives up the CPU, since
/// that thread may have been preempted.
class Backoff {
 public:
  void pause() noexcept;

 private:
  unsigned rounds_ = 0;
};

/// A one-byte lock for sections of a few instructions.
class SpinLock {
 public:
  bool try_lock() noexcept { return !held_.exchange(true, std::memory_order_acquire); }
  void lock() noexcept {
    if (!try_lock()) lock_contended();
  }
  void unlock() noexcept { held_.store(false, std::memory_order_release); }

 private:
  void lock_contended() noexcept;

  std::atomic<bool> held_{false};
};

/// `std::lock_guard`, without the weight of <mutex>.
template <class Lock>
class [[nodiscard]] Locked {
 public:
  explicit Locked(Lock& lock) noexcept : lock_(lock) { lock_.lock(); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked() { lock_.unlock(); }

 private:
  Lock& lock_;
};

}  // namespace netpark::detail
