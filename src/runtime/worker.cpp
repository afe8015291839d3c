#include "runtime/worker.hpp"

#include <algorithm>
#include <mutex>

#include <netpark/runtime/detail/io_wait.hpp>

#include "base/pool.hpp"
#include "base/rate_limit.hpp"
#include "runtime/resume_loop.hpp"
#include "runtime/scheduler.hpp"
#include "runtime/trim_request.hpp"

namespace netpark::detail {
namespace {

using std::chrono::steady_clock;

/// How long a busy worker goes without asking the kernel for events.
constexpr std::chrono::microseconds poll_interval{100};

/// An outbox that waits for a later batch can still grow, and reads get their turn in between.
constexpr int most_deferred_per_batch = 128;

void deliver_all(poll::Operations finished) noexcept {
  while (poll::Operation* operation = finished.pop_front()) IoWait::deliver(*operation);
}

}  // namespace

Worker::Worker(Scheduler& scheduler, std::size_t index)
    : scheduler_(scheduler),
      index_(index),
      driver_(scheduler.options().poller, scheduler.options().io_uring),
      home_(Home::lease(&scheduler, scheduler.shares_tasks())) {
  account({}, {});
}

void Worker::run() {
  while (!serve(founder_)) take_back();
}

void Worker::stand_in(WorkerThread& spare) {
  serve(spare);
  scheduler_.close_if_drained();  // Its stuck task may have been the last.
}

void Worker::retire() noexcept {
  deliver_all(std::move(deferred_));
  deliver_all(driver_.retire());
}

bool Worker::serve(WorkerThread& self) {
  const ContextScope context({.home = home_.get(),
                              .scheduler = &scheduler_,
                              .worker = this,
                              .worker_thread = &self,
                              .virtual_now = scheduler_.virtual_now()});
  const bool is_founder = &self == &founder_;
  {
    const BiasedLock::Guard lock(home_->lock());
    self.id = sys::this_thread_id();
  }
  now_ = steady_clock::now();
  for (;;) {
    home_->fire_timers(scheduler_.virtual_now() != nullptr ? Clock::now() : now_);
    if (has_deferred_.load(std::memory_order_relaxed)) deliver_deferred();
    if (driver_.has_work()) {
      deliver_all(driver_.collect());
      now_ = steady_clock::now();
    }

    if (home_->queue().has_task(is_founder)) {
      const std::optional<Progress> progress = run_tasks(self, pacer_.stride());
      if (!progress) {
        const std::optional<Replacement> why = std::exchange(self.replacement, std::nullopt);
        if (why) scheduler_.monitor().notice_return(*why);
        return false;
      }
      const RealTime started = std::exchange(now_, steady_clock::now());
      account(*progress, now_ - started);
    }

    if (home_->population() == 0) scheduler_.close_if_drained();
    const bool is_done = scheduler_.is_closed() && !has_deferred_.load(std::memory_order_relaxed);
    if (is_founder ? is_done : hand_back()) return is_founder;
    trim_pool();
    if (!has_work(is_founder) && !steal()) {
      idle(is_founder);
    } else if (now_ - last_poll_ >= poll_interval) {
      poll(std::chrono::nanoseconds::zero());
    }
  }
}

std::optional<Progress> Worker::run_tasks(WorkerThread& self, unsigned most) noexcept {
  ThreadContext& thread = this_thread;
  Home& home = *home_;
  const bool notes_origins = scheduler_.options().monitor.log;
  nudged_.store(false, std::memory_order_relaxed);
  for (Progress progress;; ++progress.tasks) {
    TaskRecord* task = nullptr;
    bool settled = false;
    {
      const BiasedLock::Guard lock(home.lock());
      if (holder_ != &self) [[unlikely]] {
        --displaced_;
        return std::nullopt;
      }
      if (progress.tasks < most && !nudged_.load(std::memory_order_relaxed)) {
        task = home.pop_locked(&self == &founder_, settled);
      }
      if (task == nullptr) {
        state_.set(in_runtime);
        return progress;
      }
      state_.set(++tasks_run_);
      if (notes_origins) running_ = task->origin;
    }
    if (!settled) home.settle(*task);

    thread.task = task;
    thread.budget = task_budget;
    const bool ended = resume(thread, *task, home);
    thread.task = nullptr;
    progress.operations += static_cast<unsigned>(task_budget - thread.budget);
    if (!ended) continue;
    if (JoinListener* listener = home.finish(*task)) listener->on_finished(*task);
  }
}

void Worker::account(Progress progress, std::chrono::nanoseconds elapsed) noexcept {
  // Under a virtual clock, the order of tasks must not depend on how long they really take.
  if (progress.tasks != 0 && scheduler_.virtual_now() == nullptr) pacer_.record(progress, elapsed);
  if (!scheduler_.shares_tasks()) return;
  // With no monitor, nothing else would free the tasks that are queued behind a stuck one.
  const Sharing sharing =
      scheduler_.options().monitor.enabled ? pacer_.sharing() : Sharing::at_once;
  home_->set_sharing(sharing);
  if (!home_->offers_tasks() || home_->queue().size() <= 1) return;
  // Long tasks may be blocking, and leave their CPU to a worker too many.
  if (sharing == Sharing::at_once || scheduler_.has_idle_cpu()) scheduler_.thieves().wake();
}

bool Worker::has_work(bool is_founder) const noexcept {
  return driver_.has_work() || has_deferred_.load(std::memory_order_relaxed) ||
         home_->queue().has_task(is_founder);
}

void Worker::poll(poll::Timeout timeout) {
  driver_.wait(timeout);
  last_poll_ = now_ = steady_clock::now();
}

bool Worker::steal() noexcept {
  Home* victim = scheduler_.find_victim(*this);
  const std::size_t stolen = victim != nullptr ? home_->steal_from(*victim) : 0;
  steals_.add(stolen);
  return stolen != 0;
}

void Worker::idle(bool is_founder) {
  if (spin(is_founder)) return;
  const std::optional<Clock::time_point> next_timer = home_->fall_asleep(*this, is_founder);
  if (!next_timer) return;
  idle_.store(true, std::memory_order_relaxed);
  scheduler_.enter_idle();

  // A worker that offered tasks before we counted as idle did not wake us.
  const bool missed_offer = scheduler_.find_victim(*this) != nullptr;
  const RealTime fell_asleep = now_;
  poll(missed_offer ? std::chrono::nanoseconds::zero() : time_to_sleep(*next_timer));
  spinner_.record_sleep(now_ - fell_asleep, spinning_helps());

  idle_.store(false, std::memory_order_relaxed);
  home_->wake_up();
  scheduler_.leave_idle();
  if (scheduler_.can_skip_to(*next_timer) && !has_work(is_founder)) scheduler_.skip_to(*next_timer);
}

bool Worker::spin(bool is_founder) {
  const auto asked_for = saturate(scheduler_.options().busy_poll);
  const auto limit = std::max(asked_for, spinner_.allowance(now_));
  if (limit == limit.zero()) return false;
  const RealTime started = now_;
  bool found = false;
  while (!found && now_ - started < limit) {
    if (asked_for != asked_for.zero() || driver_.counters().descriptors.get() != 0) {
      poll(std::chrono::nanoseconds::zero());
    } else {
      last_poll_ = now_ = steady_clock::now();
    }
    home_->fire_timers(now_);
    found = has_work(is_founder) || steal();
    if (scheduler_.is_closed() || founder_is_back_.load(std::memory_order_relaxed)) break;
  }
  spinner_.record_spin(now_ - started, found && spinning_helps());
  return found;
}

bool Worker::spinning_helps() const noexcept {
  // The events of more sockets than these are cheaper in the batches that a sleep lets form.
  constexpr std::uint64_t few_descriptors = 4;
  if (scheduler_.cpu_count() == 1 || scheduler_.virtual_now() != nullptr) return false;
  return !driver_.has_work() || driver_.counters().descriptors.get() <= few_descriptors;
}

poll::Timeout Worker::time_to_sleep(Clock::time_point next_timer) {
  if (scheduler_.can_skip_to(next_timer)) return std::chrono::nanoseconds::zero();
  RealTime until = next_trim_;
  if (scheduler_.virtual_now() == nullptr) {
    until = std::min(until, next_timer);
  } else if (next_timer <= Clock::now()) {
    until = now_;
  }
  if (until == RealTime::max()) return std::nullopt;
  return std::max(until - now_, std::chrono::nanoseconds::zero());
}

void Worker::trim_pool() noexcept {
  if (now_ >= next_trim_) {
    pool::trim();
    constinit static RateLimit one_worker(pool::trim_period);
    if (const auto trim = one_worker.allow() ? trim_request.exchange(nullptr) : nullptr) {
      trim(Trim::some_unused);
    }
    next_trim_ = RealTime::max();
    now_ = steady_clock::now();
  }
  if (next_trim_ != RealTime::max()) return;
  if (pool::wants_trim() || trim_request.load(std::memory_order_relaxed) != nullptr) {
    next_trim_ = now_ + pool::trim_period;
  }
}

bool Worker::try_batch(poll::Operation& operation) noexcept {
  const BiasedLock::Guard lock(home_->lock());
  if (holder_ != this_thread.worker_thread) return false;
  driver_.start(operation);
  return true;
}

void Worker::defer(poll::Operations operations) noexcept {
  {
    const BiasedLock::Guard lock(home_->lock());
    deferred_.append(std::move(operations));
    has_deferred_.store(true, std::memory_order_relaxed);
    if (holder_ == this_thread.worker_thread) return;
  }
  home_->interrupt();
}

void Worker::deliver_deferred() noexcept {
  for (int count = 0; count < most_deferred_per_batch; ++count) {
    poll::Operation* operation = nullptr;
    {
      const BiasedLock::Guard lock(home_->lock());
      operation = deferred_.pop_front();
      has_deferred_.store(!deferred_.empty(), std::memory_order_relaxed);
    }
    if (operation == nullptr) return;
    IoWait::deliver(*operation);
  }
}

void Worker::fire_timers_if_unwatched() noexcept {
  if (scheduler_.options().monitor.enabled || home_->timer_count() == 0) return;
  TaskRecord* const task = std::exchange(this_thread.task, nullptr);
  home_->fire_timers(Clock::now());
  this_thread.task = task;
}

void Worker::note_origin(const Origin& origin) noexcept {
  const BiasedLock::Guard lock(home_->lock());
  if (holder_ == this_thread.worker_thread) running_ = origin;
}

std::optional<Worker::Stuck> Worker::inspect(std::uint64_t task_number) noexcept {
  const BiasedLock::Guard lock(home_->lock());
  if (state_.get() != task_number) return std::nullopt;
  return Stuck{holder_->id, running_};
}

bool Worker::take_over(std::uint64_t task_number, WorkerThread& spare,
                       const Replacement& why) noexcept {
  const BiasedLock::Guard lock(home_->lock());
  if (state_.get() != task_number) return false;
  state_.set(in_runtime);
  ++displaced_;
  std::exchange(holder_, &spare)->replacement = why;
  return true;
}

// Fibers can run only on the founder, so it always returns to its worker.
void Worker::take_back() {
  for (;;) {
    {
      const BiasedLock::Guard lock(home_->lock());
      const bool is_free = holder_ == &founder_ || state_.get() != in_runtime;
      founder_is_back_.store(!is_free, std::memory_order_relaxed);
      if (is_free) {
        if (state_.get() != in_runtime) ++displaced_;
        state_.set(in_runtime);
        holder_ = &founder_;
        return;
      }
    }
    home_->interrupt();
    // The stand-in may enter a long task before it looks up, and then we take the worker from it.
    founder_parker_.sleep(steady_clock::now() + poll_interval);
  }
}

bool Worker::hand_back() noexcept {
  if (!founder_is_back_.load(std::memory_order_relaxed)) return false;
  {
    const BiasedLock::Guard lock(home_->lock());
    holder_ = &founder_;
  }
  founder_parker_.wake();
  return true;
}

}  // namespace netpark::detail
