// Handing the lock straight to the first waiter would leave it idle until that one runs, which on
// another thread takes microseconds. Meanwhile every other user would join the queue, and keep it
// from ever emptying. So an unlock only wakes the first waiter to try again, as Go's does. One that
// has lost such a try goes back to the front, and is handed the lock, so nobody starves.

#include <netpark/sync/mutex.hpp>

#include <netpark/base/detail/spin_lock.hpp>

namespace netpark {

class Mutex::Waiter final : public detail::QueuedWait {
 public:
  Waiter(Mutex& mutex, bool was_woken) noexcept
      : QueuedWait(detail::WaitKind::mutex), is_owed(was_woken), mutex_(mutex) {}

  bool start() noexcept override {
    const detail::BiasedLock::Guard lock(mutex_.lock_);
    if (is_owed) mutex_.has_woken_ = false;
    has_taken_ = mutex_.take_locked();
    if (has_taken_) return true;
    if (is_owed) {
      mutex_.waiters_.push_front(*this);
    } else {
      mutex_.waiters_.push_back(*this);
    }
    return false;
  }
  void cancel(Errc /*reason*/) noexcept override {}
  /// Whether it has the lock.
  [[nodiscard]] bool await_resume() const noexcept { return has_taken_ || is_owed; }

  const bool is_owed;

 private:
  Mutex& mutex_;
  bool has_taken_ = false;
};

Task<> Mutex::contend() {
  for (bool was_woken = false;; was_woken = true) {
    spin_briefly();
    if (co_await Waiter(*this, was_woken)) co_return;
  }
}

// A holder on another thread is most likely about to unlock. One on this thread has parked.
void Mutex::spin_briefly() const noexcept {
  constexpr int most_rounds = 48;
  detail::Backoff backoff;
  for (int round = 0; round < most_rounds; ++round, backoff.pause()) {
    const detail::ThreadContext* holder = holder_.load(std::memory_order_relaxed);
    if (holder == nullptr || holder == &detail::this_thread) return;
  }
}

void Mutex::release_to_waiter() noexcept {
  Waiter* first = nullptr;
  {
    // Only the holder takes waiters out, so the first is still there.
    const detail::BiasedLock::Guard lock(lock_);
    first = static_cast<Waiter*>(waiters_.front());
    waiters_.remove(*first);
    if (!first->is_owed) {
      has_woken_ = true;
      holder_.store(nullptr, std::memory_order_relaxed);
    }
  }
  first->complete();
}

}  // namespace netpark
