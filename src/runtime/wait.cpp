#include <netpark/runtime/wait.hpp>

#include <chrono>
#include <utility>

#include "base/immortal.hpp"
#include "runtime/home.hpp"
#include "runtime/parker.hpp"
#include "runtime/resume_loop.hpp"
#include "runtime/spinner.hpp"
#include "sys/process.hpp"

namespace netpark::detail {
namespace {

/// What a plain thread needs in order to wait: a worker of one task, with no poller.
struct Guest {
  Guest() { task.home.store(home.get(), std::memory_order_relaxed); }

  Parker parker;
  Spinner spinner;
  Home::Lease home = Home::lease(nullptr, false);
  TaskRecord task;
};

constinit thread_local Guest* guest = nullptr;
constinit thread_local bool keeps_guest = true;

/// Lets a thread keep its guest between waits. Once its destructors run, it borrows one each time.
struct GuestKeeper {
  ~GuestKeeper() {
    keeps_guest = false;
    immortal<Recycler<Guest>>().give_back(*std::exchange(guest, nullptr));
  }
};

/// Returns the time at which it stopped.
Clock::time_point spin_for_task(Guest& self) noexcept {
  const auto started = std::chrono::steady_clock::now();
  const auto until = started + self.spinner.allowance(started);
  auto now = started;
  const RunQueue& queue = self.home->queue();
  while (now < until && !queue.has_task(true)) now = std::chrono::steady_clock::now();
  if (now != started) self.spinner.record_spin(now - started, queue.has_task(true));
  return now;
}

/// Sleeps, and fires the timers of the guest's task, until that task can run.
void sleep_until_runnable(Guest& self) noexcept {
  static const bool has_other_cpus = sys::usable_cpu_count() > 1;
  Home& home = *self.home;
  const Clock::time_point fell_asleep = spin_for_task(self);
  while (const auto next_timer = home.fall_asleep(self.parker, true)) {
    self.parker.sleep(*next_timer);
    home.wake_up();
    const Clock::time_point now = Clock::now();
    self.spinner.record_sleep(now - fell_asleep, has_other_cpus);
    home.fire_timers(now);
  }
  bool settled = false;
  TaskRecord* task = nullptr;
  {
    const BiasedLock::Guard lock(home.lock());
    task = home.pop_locked(true, settled);
  }
  if (!settled) home.settle(*task);
}

}  // namespace

void Caller::become_task() {
  if (this_thread.task != nullptr || this_thread.worker != nullptr) {
    misuse("netpark::wait would block a worker: in a task, use co_await");
  }
  if (guest == nullptr) {
    guest = &immortal<Recycler<Guest>>().borrow();
    if (keeps_guest) thread_local const GuestKeeper keeper;
  }
  this_thread.task = &guest->task;
  this_thread.budget = task_budget;
}

void Caller::stop_being_task() noexcept {
  this_thread.task = nullptr;
  if (!keeps_guest) immortal<Recycler<Guest>>().give_back(*std::exchange(guest, nullptr));
}

void Caller::block_thread() noexcept {
  Home& home = *guest->home;
  while (!resume(this_thread, guest->task, home)) {
    if (home.timer_count() != 0) home.fire_timers(Clock::now());
    sleep_until_runnable(*guest);
    this_thread.budget = task_budget;
  }
}

}  // namespace netpark::detail
