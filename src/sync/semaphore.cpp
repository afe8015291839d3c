#include <netpark/sync/semaphore.hpp>

namespace netpark {

using detail::BiasedLock;

bool Semaphore::AcquireOperation::start() noexcept {
  if (fails_as_cancelled()) return true;
  const BiasedLock::Guard lock(semaphore_.lock_);
  if (semaphore_.waiters_.empty() && semaphore_.available_ >= count_) {
    if (claim()) semaphore_.available_ -= count_;
    return true;
  }
  semaphore_.waiters_.push_back(*this);
  return false;
}

void Semaphore::AcquireOperation::cancel(Errc reason) noexcept {
  {
    const BiasedLock::Guard lock(semaphore_.lock_);
    if (!semaphore_.waiters_.remove(*this)) return;
  }
  semaphore_.release_to_waiters(0);  // It may have held up smaller requests.
  complete_with(reason);
}

void Semaphore::release_to_waiters(std::size_t count) noexcept {
  detail::Completions granted;
  {
    const BiasedLock::Guard lock(lock_);
    available_ += count;
    while (auto* waiter = static_cast<AcquireOperation*>(waiters_.front())) {
      if (waiter->count_ > available_) break;
      if (waiter->claim()) available_ -= waiter->count_;
      granted.take(waiters_, *waiter);
    }
  }
  granted.complete_all();
}

}  // namespace netpark
