#include <netpark/sync/semaphore.hpp>

namespace netpark {

bool Semaphore::Waiter::start() noexcept {
  semaphore_.lock_.lock();
  if (semaphore_.waiters_.empty() && semaphore_.available_ >= count_) {
    if (claim()) semaphore_.available_ -= count_;
    semaphore_.lock_.unlock();
    return true;
  }
  semaphore_.waiters_.push_back(*this);
  waiting_ = true;
  semaphore_.lock_.unlock();
  return false;
}

bool Semaphore::Waiter::leave_queue() noexcept {
  semaphore_.lock_.lock();
  const bool was_waiting = std::exchange(waiting_, false);
  if (was_waiting) semaphore_.waiters_.remove(*this);
  semaphore_.grant_and_unlock();  // It may have held up smaller requests.
  return was_waiting;
}

void Semaphore::grant_and_unlock() noexcept {
  detail::List<detail::Wait> granted;
  while (auto* waiter = static_cast<Waiter*>(waiters_.front())) {
    if (waiter->count_ > available_) break;
    if (waiter->claim()) available_ -= waiter->count_;
    waiter->waiting_ = false;
    waiters_.remove(*waiter);
    granted.push_back(*waiter);
  }
  lock_.unlock();
  complete_all(granted);
}

}  // namespace netpark
