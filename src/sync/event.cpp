#include <netpark/sync/event.hpp>

namespace netpark {

using detail::Locked;

bool Event::WaitOperation::start() noexcept {
  if (fails_as_cancelled()) return true;
  const Locked lock(event_.lock_);
  if (event_.set_) return true;
  event_.waiters_.push_back(*this);
  return false;
}

void Event::WaitOperation::cancel(Errc reason) noexcept {
  {
    const Locked lock(event_.lock_);
    if (!event_.waiters_.remove(*this)) return;
  }
  complete_with(reason);
}

void Event::set() noexcept {
  detail::Completions woken;
  {
    const Locked lock(lock_);
    set_ = true;
    while (!waiters_.empty()) woken.take(waiters_, *waiters_.front());
  }
  woken.complete_all();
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
