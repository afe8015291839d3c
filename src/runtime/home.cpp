#include "runtime/home.hpp"

#include <algorithm>
#include <utility>

#include <netpark/runtime/detail/cancel_scope.hpp>

#include "base/immortal.hpp"
#include "runtime/scheduler.hpp"

namespace netpark::detail {
namespace {

/// So that a mass expiry takes turns with I/O, and its tasks run while they are in the cache.
constexpr int most_timers_per_turn = 128;

}  // namespace

Home::Lease Home::lease(Scheduler* scheduler, bool shared) {
  Lease home(&immortal<Recycler<Home>>().borrow());
  home->lock_.reset_bias();
  const BiasedLock::Guard lock(home->lock_);
  home->scheduler_ = scheduler;
  home->team_ = shared ? static_cast<const void*>(scheduler) : home.get();
  home->interrupted_ = home->cut_short_ = false;
  home->phase_ = Phase::open;
  home->set_sharing(Sharing::none);
  for (Counter* count : {&home->arrivals_, &home->departures_, &home->immigrants_}) count->set(0);
  home->timers_.rewind();
  return home;
}

void Home::Release::operator()(Home* home) const noexcept {
  immortal<Recycler<Home>>().give_back(*home);
}

void Home::wait_for_wakers() const noexcept {
  // Acquires their use of the worker and the scheduler, from `wake`.
  for (Backoff backoff; wakers_.load(std::memory_order_acquire) != 0;) backoff.pause();
}

void Home::lock_task_contended(TaskRecord& task) noexcept {
  Backoff backoff;
  do {
    backoff.pause();
  } while (task.locked.load(std::memory_order_relaxed) || !try_lock_task(task));
}

void Home::push_last(TaskRecord& task) noexcept { push(task, Place::last); }

void Home::settle(TaskRecord& task) noexcept {
  const TaskLock task_lock(task);
  task.wait = nullptr;
  Home& former = *task.home.load(std::memory_order_relaxed);
  if (&former == this) return;
  {
    const BiasedLock::Guard lock(lock_);
    arrivals_.add();
    immigrants_.add();
  }
  {
    const BiasedLock::Guard lock(former.lock_);
    former.evict_locked(task);
    task.home.store(this, std::memory_order_release);  // To `try_lock_task`: the lease's set-up.
  }
  bool cancelling = false;
  {
    const BiasedLock::Guard lock(lock_);
    residents_.push_front(task);
    cancelling = phase_ != Phase::open;
  }
  // It may have left one home before `cancel_tasks` came, and reached this one after.
  if (cancelling) cancel_for_shutdown(task);
}

Sleeper* Home::take_sleeper_for_locked(const TaskRecord& task) noexcept {
  // Neither a thief nor a spare could run it. The founder looks when it takes its worker back.
  if (task.bound && (sleeper_ == nullptr || !sleeper_runs_bound_)) return nullptr;
  return take_sleeper_locked();
}

Sleeper* Home::take_sleeper_locked() noexcept {
  wakers_.fetch_add(1, std::memory_order_relaxed);
  return sleeper_ != nullptr ? std::exchange(sleeper_, nullptr) : &scheduler_->thieves();
}

void Home::wake(Sleeper& sleeper) noexcept {
  sleeper.wake();
  wakers_.fetch_sub(1, std::memory_order_release);
}

std::size_t Home::steal_from(Home& victim) noexcept {
  Queue<TaskRecord> stolen = [&victim] {
    const BiasedLock::Guard lock(victim.lock_);
    return victim.queue_.steal();
  }();
  std::size_t count = 0;
  const BiasedLock::Guard lock(lock_);
  for (; TaskRecord* task = stolen.pop_front(); ++count) queue_.push_back(*task);
  return count;
}

void Home::arm(Timer& timer, Clock::time_point time) noexcept {
  Sleeper* sleeper = nullptr;
  {
    const BiasedLock::Guard lock(lock_);
    timer.expiry_ = time;
    timers_.insert(timer);
    timer_count_.add();
    if (time >= next_expiry_.load(std::memory_order_relaxed)) return;
    next_expiry_.store(time, std::memory_order_relaxed);
    if (sleeper_ == nullptr) return;
    sleeper = take_sleeper_locked();
  }
  wake(*sleeper);
}

bool Home::unlink_locked(Timer& timer) noexcept {
  if (!timer.is_linked()) return false;
  timers_.remove(timer);
  timer_count_.subtract();
  return true;
}

bool Home::try_disarm(Timer& timer) noexcept {
  const BiasedLock::Guard lock(lock_);
  return unlink_locked(timer);
}

void Home::disarm(Timer& timer) noexcept {
  for (Backoff backoff;; backoff.pause()) {
    const BiasedLock::Guard lock(lock_);
    if (firing_ == &timer) continue;
    unlink_locked(timer);
    return;
  }
}

void Home::fire_timers(Clock::time_point now) noexcept {
  recent_time_.store(now, std::memory_order_relaxed);
  if (now < next_expiry_.load(std::memory_order_relaxed)) return;
  for (int fired = 0;; ++fired) {
    Timer* timer = nullptr;
    {
      const BiasedLock::Guard lock(lock_);
      timer = firing_ = fired < most_timers_per_turn ? timers_.pop_expired(now) : nullptr;
      if (timer == nullptr) {
        next_expiry_.store(timers_.next_expiry(), std::memory_order_relaxed);
        return;
      }
      timer_count_.subtract();
    }
    timer->on_expiry();
  }
}

std::optional<Clock::time_point> Home::fall_asleep(Sleeper& sleeper, bool with_bound) noexcept {
  const BiasedLock::Guard lock(lock_);
  if (std::exchange(interrupted_, false) || queue_.has_task(with_bound)) return std::nullopt;
  sleeper_ = &sleeper;
  sleeper_runs_bound_ = with_bound;
  const Clock::time_point next = timers_.next_expiry();
  next_expiry_.store(next, std::memory_order_relaxed);
  return next;
}

void Home::wake_up() noexcept {
  const BiasedLock::Guard lock(lock_);
  sleeper_ = nullptr;
}

bool Home::rouse() noexcept {
  Sleeper* sleeper = nullptr;
  {
    const BiasedLock::Guard lock(lock_);
    if (sleeper_ == nullptr) return false;
    sleeper = take_sleeper_locked();
  }
  wake(*sleeper);
  return true;
}

void Home::interrupt() noexcept {
  {
    const BiasedLock::Guard lock(lock_);
    interrupted_ = true;
  }
  rouse();
}

void Home::for_each_task(const std::function<void(TaskRecord&)>& visit) {
  const std::scoped_lock one_visitor(visit_mutex_);
  {
    const BiasedLock::Guard lock(lock_);
    next_to_visit_ = residents_.front();
  }
  for (Backoff backoff;;) {
    std::unique_lock lock(lock_);
    TaskRecord* task = next_to_visit_;
    if (task == nullptr) return;
    if (!is_unlocked_here(*task)) {
      lock.unlock();
      backoff.pause();
      continue;
    }
    task->locked.store(true, std::memory_order_relaxed);
    next_to_visit_ = residents_.after(*task);
    lock.unlock();

    const TaskLock task_lock(*task, std::adopt_lock);
    visit(*task);
    backoff = {};
  }
}

void Home::cancel_for_shutdown(TaskRecord& locked_task) noexcept {
  cut_short_.store(true, std::memory_order_relaxed);
  if (!locked_task.is_child) CancelScope::cancel_locked(locked_task, Errc::cancelled);
}

void Home::cancel_tasks() noexcept {
  {
    const BiasedLock::Guard lock(lock_);
    if (phase_ == Phase::open) phase_ = Phase::cancelling;
  }
  for_each_task([this](TaskRecord& task) { cancel_for_shutdown(task); });
}

}  // namespace netpark::detail
