#pragma once

// A spin lock that costs two plain stores to the thread that uses it most.
//
// An atomic read-modify-write costs about 5 ns, and a task switch takes five locks, nearly always
// on the thread that took them last. So after a long run of acquisitions by one thread, the lock
// is biased to it. That thread then announces "I am inside" with a plain store, and checks that
// the bias still stands. Another thread takes the underlying spin lock, clears the bias, makes the
// kernel fence every thread, and waits for the announcement to end. This is Dekker's algorithm with
// the whole cost of the fence on the rare side.
//
// Each revocation doubles the run that the next bias needs, so a lock that really is shared settles
// into being a plain spin lock. It is always one where the system has no such fence.

#include <atomic>
#include <cstdint>

#include <netpark/base/detail/spin_lock.hpp>

namespace netpark::detail {

/// A thread's announcement. It outlives the thread, since locks go on pointing to it.
struct alignas(64) BiasToken {
  std::atomic<const void*> inside{nullptr};
};

/// Never null: a thread without a token shares one that seems always to be inside another lock.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local BiasToken* bias_token;

class BiasedLock {
 public:
  /// Holds the lock. It remembers which way it took it, so letting go is one store.
  class [[nodiscard]] Guard {
   public:
    [[gnu::always_inline]] explicit Guard(BiasedLock& lock) noexcept
        : lock_(&lock), token_(bias_token) {
      if (token_->inside.load(std::memory_order_relaxed) == nullptr) [[likely]] {
        // Every store to `inside` releases this thread's earlier sections to `revoke`.
        token_->inside.store(&lock, std::memory_order_release);
        std::atomic_signal_fence(std::memory_order_seq_cst);  // The fence in `revoke` completes it.
        if (lock.favourite_.load(std::memory_order_acquire) == token_) [[likely]]
          return;
        token_->inside.store(nullptr, std::memory_order_release);
      }
      token_ = nullptr;
      lock.lock();
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    [[gnu::always_inline]] ~Guard() {
      if (token_ != nullptr) [[likely]] {
        token_->inside.store(nullptr, std::memory_order_release);
      } else {
        lock_->unlock();
      }
    }

   private:
    BiasedLock* lock_;
    BiasToken* token_;
  };

  /// The way in that makes no use of a bias.
  void lock() noexcept;
  void unlock() noexcept { spin_.unlock(); }

  /// Forgets who used the lock, and how often they disturbed each other.
  void reset_bias() noexcept;

 private:
  static constexpr std::uint8_t least_patience_log2 = 10;
  static constexpr std::uint8_t most_patience_log2 = 16;

  void revoke(const BiasToken& favourite) noexcept;

  std::atomic<BiasToken*> favourite_{nullptr};  // Written under `spin_`, as is all that follows.
  const void* last_holder_ = nullptr;
  std::uint32_t run_ = 0;
  std::uint8_t patience_log2_ = least_patience_log2;
  SpinLock spin_;
};

}  // namespace netpark::detail
