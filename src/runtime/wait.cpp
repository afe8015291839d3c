#include <netpark/runtime/wait.hpp>

#include <utility>

#include "base/immortal.hpp"
#include "runtime/home.hpp"
#include "runtime/parker.hpp"
#include "runtime/resume_loop.hpp"

namespace netpark::detail {
namespace {

/// What a plain thread needs in order to wait: a worker of one task, with no poller.
struct Guest {
  Guest() { task.home.store(home.get(), std::memory_order_relaxed); }

  Parker parker;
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

/// Sleeps, and fires the timers of the guest's task, until that task can run.
void sleep_until_runnable(Home& home, Parker& parker) noexcept {
  while (const auto next_timer = home.fall_asleep(parker, true)) {
    parker.sleep(*next_timer);
    home.wake_up();
    home.fire_timers(Clock::now());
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
    sleep_until_runnable(home, guest->parker);
    this_thread.budget = task_budget;
  }
}

}  // namespace netpark::detail
