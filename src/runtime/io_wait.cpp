#include <netpark/runtime/detail/io_wait.hpp>

#include <algorithm>
#include <atomic>
#include <new>
#include <utility>

#include "poll/driver.hpp"
#include "runtime/scheduler.hpp"
#include "runtime/worker.hpp"

namespace netpark::detail {

bool IoWait::start_io() noexcept {
  // A loop that accepts or dials makes one call at a time, which no batch would save. A branch of
  // a `select` must answer before the next branch does, or it would never win.
  eager = eager || must_not_wait();
  const bool batches = kind != Kind::accept && kind != Kind::connect && !in_select() && !eager;
  do {
    if (descriptor->driver.load(std::memory_order_relaxed) == nullptr) {
      try {
        Scheduler& scheduler = has_task() ? Scheduler::of(task()) : Scheduler::current();
        scheduler.driver_for(has_task() && task().bound).attach(*descriptor);
      } catch (const std::system_error& failure) {  // The background runtime could not start.
        return fail(static_cast<std::errc>(failure.code().value()));
      } catch (const std::bad_alloc&) {
        return fail(std::errc::not_enough_memory);
      }
    }
    Worker* worker = this_thread.worker;
    if (batches && worker != nullptr && worker->try_batch(*this)) return false;
    if (!poll::Driver::start_now(*this)) return false;
  } while (status == Status::orphaned);
  return true;
}

bool IoWait::defer() noexcept {
  if (this_thread.worker == nullptr) return false;
  poll::Operations only;
  only.push_back(*this);
  this_thread.worker->defer(std::move(only));
  return true;
}

void IoWait::reuse(Kind what, const void* where, std::size_t count) noexcept {
  kind = what;
  target = const_cast<void*>(where);
  size = count;
  transferred = 0;
  status = Status::succeeded;
  attempted = false;
}

std::size_t IoWait::sent_so_far() noexcept {
  return std::atomic_ref(transferred).load(std::memory_order_relaxed);
}

void IoWait::deliver(poll::Operation& operation) noexcept {
  auto& wait = static_cast<IoWait&>(operation);
  if (wait.status != Status::orphaned || wait.start_io()) wait.on_io_finished();
}

SpreadDeferral::SpreadDeferral(std::size_t expected) noexcept {
  constexpr std::size_t smallest_share = 64;  // Fewer calls are not worth waking a worker for.
  if (this_thread.worker == nullptr || expected < 2 * smallest_share) return;
  const std::size_t workers =
      std::min(this_thread.scheduler->workers().size(), expected / smallest_share);
  others_ = workers - 1;
  share_size_ = expected / workers;
}

void SpreadDeferral::hand_over(std::size_t distance) noexcept {
  if (this_thread.worker == nullptr) {
    while (poll::Operation* operation = share_.pop_front()) IoWait::deliver(*operation);
  } else if (!share_.empty()) {
    const auto& workers = this_thread.scheduler->workers();
    workers[(this_thread.worker->index() + distance) % workers.size()]->defer(std::move(share_));
  }
}

}  // namespace netpark::detail
