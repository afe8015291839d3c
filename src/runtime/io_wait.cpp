#include <netpark/runtime/detail/io_wait.hpp>

#include <new>

#include "poll/driver.hpp"
#include "runtime/scheduler.hpp"
#include "runtime/worker.hpp"

namespace netpark::detail {

bool IoWait::start_io() noexcept {
  // A loop that accepts or dials makes one call at a time, which no batch would save. A branch of
  // a `select` must answer before the next branch does, or it would never win.
  const bool batches = kind != Kind::accept && kind != Kind::connect && !in_select();
  eager = must_not_wait();
  do {
    if (descriptor->driver.load(std::memory_order_relaxed) == nullptr) {
      try {
        Scheduler::of(task()).driver_for(task()).attach(*descriptor);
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

void IoWait::deliver(poll::Operation& operation) noexcept {
  auto& wait = static_cast<IoWait&>(operation);
  if (wait.status != Status::orphaned || wait.start_io()) wait.on_io_finished();
}

}  // namespace netpark::detail
