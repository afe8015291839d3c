#include <netpark/runtime/job.hpp>

#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

#include <netpark/base/log.hpp>
#include <netpark/runtime/detail/cancel_scope.hpp>

#include "runtime/describe.hpp"
#include "runtime/home.hpp"
#include "runtime/scheduler.hpp"

namespace netpark::detail {
namespace {

[[noreturn, gnu::cold]] void die(const char* what, const TaskRecord& task,
                                 const std::exception_ptr* exception) noexcept {
  log(LogLevel::error, what + (' ' + describe(task.origin)) +
                           (exception != nullptr ? ": " + describe(*exception) : ""));
  std::abort();
}

/// Takes the place of a `Job` that was dropped.
class Reaper final : public JoinListener {
 public:
  void on_finished(TaskRecord& task) noexcept override {
    if (const std::exception_ptr exception = task.discard_result().exception) {
      die("unhandled exception in", task, &exception);
    }
    delete &task;
  }
};

constinit Reaper reaper;

}  // namespace

constinit thread_local ThreadContext this_thread;

void misuse(const char* what) { throw std::logic_error(what); }

void rename_this_task(std::source_location function) noexcept {
  const TaskLock lock(*this_thread.task);
  this_thread.task->origin.function = function;
  if (this_thread.worker != nullptr) this_thread.worker->note_origin(this_thread.task->origin);
}

void launch(TaskRecord& task, Scheduler* scheduler, std::size_t worker) {
  try {
    (scheduler != nullptr ? *scheduler : Scheduler::current()).spawn(task, worker);
  } catch (...) {
    delete &task;
    throw;
  }
}

void detach(TaskRecord& task) noexcept {
  {
    const TaskLock lock(task);
    if (!task.has_finished()) {
      task.listener = &reaper;
      return;
    }
  }
  reaper.on_finished(task);
}

bool JoinWait::start() noexcept {
  if (in_select() && fails_as_cancelled()) return true;
  const TaskLock lock(*job_);
  if (job_->has_finished()) return true;
  if (job_->listener != nullptr) die("two tasks await the job of", *job_, nullptr);
  job_->listener = this;
  return false;
}

// Jobs that await jobs can form a chain of any length, so this is a loop, from lock to lock.
void JoinWait::cancel_job(Errc reason) noexcept {
  TaskRecord* task = job_;
  Home::lock_task(*task);
  while (Wait* wait = CancelScope::mark_cancelled_locked(*task, reason)) {
    reason = task->cancellation();
    if (wait->waits_for() != WaitKind::job) {
      wait->cancel(reason);
      break;
    }
    TaskRecord* next = static_cast<JoinWait*>(wait)->job_;
    Home::lock_task(*next);
    // Only its awaiter keeps a finished task's record alive.
    if (next->has_finished()) {
      Home::unlock_task(*next);
      break;
    }
    Home::unlock_task(*std::exchange(task, next));
  }
  Home::unlock_task(*task);
}

void JoinWait::cancel(Errc reason) noexcept {
  if (!in_select()) return cancel_job(reason);
  {
    const TaskLock lock(*job_);
    if (job_->has_finished() || job_->listener != this) return;
    job_->listener = nullptr;
  }
  complete_with(reason);
}

}  // namespace netpark::detail
