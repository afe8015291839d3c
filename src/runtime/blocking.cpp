#include <netpark/runtime/blocking.hpp>

#include <exception>
#include <string>

#include "runtime/resume_loop.hpp"
#include "runtime/scheduler.hpp"
#include "runtime/thread_pool.hpp"

namespace netpark {

BlockingPool::BlockingPool(std::string_view name, std::size_t threads)
    : threads_(std::make_unique<detail::ThreadPool>(std::string(name), threads, threads, nullptr)) {
}

BlockingPool::~BlockingPool() = default;

namespace detail {

BlockingWait::BlockingWait(const BlockingPool* pool, bool stoppable)
    : QueuedWait(WaitKind::blocking),
      pool_(pool != nullptr ? pool->threads_.get() : nullptr),
      stop_(stoppable ? std::stop_source() : std::stop_source(std::nostopstate)) {}

bool BlockingWait::start() noexcept {
  if (fails_as_cancelled()) return true;
  scheduler_ = task().home.load(std::memory_order_relaxed)->scheduler();
  if (scheduler_ != nullptr) scheduler_->hold_clock();
  try {
    if (pool_ == nullptr) pool_ = &Scheduler::of(task()).blocking_pool();
  } catch (const std::exception&) {  // The background runtime could not start.
    refusal_ = std::errc::resource_unavailable_try_again;
    return true;
  }
  const std::errc refusal = pool_->submit(*this);
  if (refusal == std::errc()) return false;
  refusal_ = refusal;
  return true;
}

void BlockingWait::cancel(Errc reason) noexcept {
  if (pool_->withdraw(*this)) {
    complete_with(reason);
  } else {
    stop_.request_stop();
  }
}

void BlockingWait::execute() noexcept {
  const ContextScope context({.scheduler = scheduler_});  // For the tasks that the call starts.
  call();
  was_stopped_ = stop_.stop_requested();
}

Result<void> BlockingWait::conclude(bool speaks_for_itself) {
  if (scheduler_ != nullptr) scheduler_->release_clock();
  if (refusal_ != std::errc()) return std::unexpected(Error(refusal_, "blocking"));
  if (was_stopped_) {
    this_thread.task->cut_off = true;
    if (!speaks_for_itself) set_interruption(this_thread.task->cancellation());
  }
  return outcome();
}

}  // namespace detail
}  // namespace netpark
