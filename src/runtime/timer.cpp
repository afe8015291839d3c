#include <netpark/runtime/detail/timer.hpp>

#include <netpark/runtime/sleep.hpp>

#include "runtime/home.hpp"

namespace netpark {

Clock::time_point Clock::now() noexcept {
  const auto* virtual_now = detail::this_thread.virtual_now;
  return virtual_now != nullptr ? virtual_now->load(std::memory_order_relaxed)
                                : std::chrono::steady_clock::now();
}

namespace detail {

void Timer::arm(const TaskRecord& task, Clock::time_point time) noexcept {
  if (home_ == nullptr) home_ = task.home.load(std::memory_order_acquire);
  home_->arm(*this, time);
}

void Timer::arm_again(Clock::time_point time) noexcept { home_->arm(*this, time); }

bool Timer::try_disarm() noexcept { return home_ != nullptr && home_->try_disarm(*this); }

void Timer::disarm_at_home() noexcept { home_->disarm(*this); }

bool TimedWait::start() noexcept {
  if (fails_as_cancelled() || (in_select() && try_now())) return true;
  arm(task(), expiry());
  return false;
}

void TimedWait::cancel(Errc reason) noexcept {
  if (try_disarm()) complete_with(reason);
}

}  // namespace detail
}  // namespace netpark
