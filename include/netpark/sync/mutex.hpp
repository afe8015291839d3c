#pragma once

#include <atomic>
#include <coroutine>
#include <optional>
#include <utility>

#include <netpark/runtime/detail/biased_lock.hpp>
#include <netpark/runtime/detail/wait_queue.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark {

/// A lock that parks the task instead of its thread, and so may be held across a `co_await`. It
/// must outlive its waits and its guards.
///
/// Waiters are woken in order. Other tasks may take the lock until the woken one runs. If that
/// then finds it held, it is handed it at the next unlock.
class Mutex {
 public:
  /// Unlocks when it is destroyed, on any thread.
  class [[nodiscard("keep it, or the mutex is unlocked at once")]] Guard {
   public:
    Guard(Guard&& other) noexcept : mutex_(std::exchange(other.mutex_, nullptr)) {}
    Guard& operator=(Guard other) noexcept {
      std::swap(mutex_, other.mutex_);
      return *this;
    }
    ~Guard() { unlock(); }

    /// Unlocks now.
    void unlock() noexcept {
      if (mutex_ != nullptr) std::exchange(mutex_, nullptr)->release();
    }

   private:
    friend class Mutex;
    explicit Guard(Mutex& mutex) noexcept : mutex_(&mutex) {}

    Mutex* mutex_;
  };

  class [[nodiscard("co_await it")]] LockOperation {
   public:
    static constexpr bool is_netpark_awaitable = true;

    explicit LockOperation(Mutex& mutex) noexcept : mutex_(&mutex) {}

    LockOperation operator co_await() const noexcept { return LockOperation(*mutex_); }
    bool await_ready() noexcept { return --detail::this_thread.budget >= 0 && mutex_->take(); }
    void await_suspend(std::coroutine_handle<> caller) {
      detail::enter(mutex_->contend(), caller, contended_);
    }
    Guard await_resume() const noexcept { return Guard(*mutex_); }

   private:
    Mutex* mutex_;
    detail::Outcome<void> contended_;
  };

  /// Waits for the lock, even when cancelled: an error that went unchecked would run unlocked.
  LockOperation lock() noexcept { return LockOperation(*this); }

  /// No value if it is held. It never waits.
  [[nodiscard]] std::optional<Guard> try_lock() noexcept {
    return take() ? std::optional(Guard(*this)) : std::nullopt;
  }

 private:
  class Waiter;

  bool take() noexcept {
    const detail::BiasedLock::Guard lock(lock_);
    return take_locked();
  }
  bool take_locked() noexcept {
    if (holder_.load(std::memory_order_relaxed) != nullptr) return false;
    holder_.store(&detail::this_thread, std::memory_order_relaxed);
    return true;
  }
  void release() noexcept {
    {
      const detail::BiasedLock::Guard lock(lock_);
      if (waiters_.empty() || has_woken_) return holder_.store(nullptr, std::memory_order_relaxed);
    }
    release_to_waiter();
  }
  void release_to_waiter() noexcept;
  Task<> contend();
  void spin_briefly() const noexcept;

  detail::BiasedLock lock_;  // Guards all that follows.
  /// The thread that took it, or null. Without the lock it is a hint, for `spin_briefly`.
  std::atomic<const detail::ThreadContext*> holder_{nullptr};
  detail::WaitQueue waiters_;
  bool has_woken_ = false;  // A waiter is on its way to try again, so no other need be.
};

}  // namespace netpark
