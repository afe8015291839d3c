#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include <netpark/base/error.hpp>
#include <netpark/runtime/detail/biased_lock.hpp>
#include <netpark/runtime/detail/wait_queue.hpp>

namespace netpark {

/// A number of permits, which tasks get in the order that they asked. Any thread may use it. It
/// must outlive its waits and its permits.
class Semaphore {
 public:
  /// Gives its permits back when it is destroyed.
  class [[nodiscard]] Permit {
   public:
    Permit() = default;
    Permit(Permit&& other) noexcept
        : semaphore_(std::exchange(other.semaphore_, nullptr)), count_(other.count_) {}
    Permit& operator=(Permit other) noexcept {
      std::swap(semaphore_, other.semaphore_);
      std::swap(count_, other.count_);
      return *this;
    }
    ~Permit() { release(); }

    /// Gives them back now.
    void release() noexcept {
      if (semaphore_ != nullptr) std::exchange(semaphore_, nullptr)->release(count_);
    }
    /// Never gives them back.
    void forget() noexcept { semaphore_ = nullptr; }

   private:
    friend class Semaphore;
    Permit(Semaphore& semaphore, std::size_t count) noexcept
        : semaphore_(&semaphore), count_(count) {}

    Semaphore* semaphore_ = nullptr;
    std::size_t count_ = 0;
  };

  class [[nodiscard("co_await it")]] AcquireOperation final : public detail::QueuedWait {
   public:
    static constexpr bool selectable = true;

    AcquireOperation(Semaphore& semaphore, std::size_t count) noexcept
        : QueuedWait(detail::WaitKind::semaphore), semaphore_(semaphore), count_(count) {}

    bool await_ready() noexcept { return may_skip_waiting() && try_now(); }
    bool try_now() noexcept override { return semaphore_.take(count_); }
    bool start() noexcept override;
    void cancel(Errc reason) noexcept override;
    Result<Permit> await_resume() const {
      if (interrupted()) return interruption_error();
      return Permit(semaphore_, count_);
    }

   private:
    friend class Semaphore;

    Semaphore& semaphore_;
    std::size_t count_;
  };

  explicit Semaphore(std::size_t permits) noexcept : available_(permits) {}

  /// Waits for `count` permits at once. Fails with `cancelled` or `timeout`, and has then taken
  /// none.
  AcquireOperation acquire(std::size_t count = 1) noexcept { return {*this, count}; }

  /// Never waits, and never goes before a task that is waiting.
  [[nodiscard]] std::optional<Permit> try_acquire(std::size_t count = 1) noexcept {
    return take(count) ? std::optional(Permit(*this, count)) : std::nullopt;
  }

  /// Adds permits. A `Permit` does this by itself.
  void release(std::size_t count = 1) noexcept {
    {
      const detail::BiasedLock::Guard lock(lock_);
      if (waiters_.empty()) {
        available_ += count;
        return;
      }
    }
    release_to_waiters(count);
  }

  [[nodiscard]] std::size_t available() const noexcept {
    const detail::BiasedLock::Guard lock(lock_);
    return available_;
  }

 private:
  bool take(std::size_t count) noexcept {
    const detail::BiasedLock::Guard lock(lock_);
    if (!waiters_.empty() || available_ < count) return false;
    available_ -= count;
    return true;
  }
  void release_to_waiters(std::size_t count) noexcept;

  mutable detail::BiasedLock lock_;
  std::size_t available_;
  detail::WaitQueue waiters_;
};

}  // namespace netpark
