#include <netpark/sync/event.hpp>

#include <utility>

namespace netpark {

using detail::Locked;

bool Event::WaitOperation::start() noexcept {
  if (fails_as_cancelled()) return true;
  const Locked lock(event_.lock_);
  if (event_.set_) return true;
  event_.waiters_.push_back(*this);
  waiting_ = true;
  return false;
}

void Event::WaitOperation::cancel(Errc reason) noexcept {
  {
    const Locked lock(event_.lock_);
    if (!std::exchange(waiting_, false)) return;
    event_.waiters_.remove(*this);
  }
  complete_with(reason);
}

void Event::set() noexcept {
  detail::List<detail::Wait> woken;
  {
    const Locked lock(lock_);
    set_ = true;
    while (auto* waiter = static_cast<WaitOperation*>(waiters_.pop_front())) {
      waiter->waiting_ = false;
      woken.push_back(*waiter);
    }
  }
  complete_all(woken);
}

void Event::reset() noexcept {
  const Locked lock(lock_);
  set_ = false;
}

bool Event::is_set() const noexcept {
  const Locked lock(lock_);
  return set_;
}

}  // namespace netpark
