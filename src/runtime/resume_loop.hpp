#pragma once

#include <utility>

#include <netpark/runtime/detail/task_record.hpp>
#include <netpark/runtime/detail/wait.hpp>

#include "runtime/home.hpp"

namespace netpark::detail {

/// How many operations a task may finish at once before the others get a turn.
inline constexpr int task_budget = 128;

/// Starts `wait` for the task, which lives in `home`. True if the task is now parked, and so no
/// longer the caller's to touch.
[[gnu::always_inline]] inline bool park(TaskRecord& task, Wait& wait, const Home& home) noexcept {
  const TaskLock lock(task);
  wait.attach_to(task);
  if (wait.start()) return false;
  task.wait = &wait;
  task.waiting_since = home.recent_time();
  if (const Errc reason = task.cancellation(); reason != not_cancelled) wait.cancel(reason);
  return true;
}

/// Runs the calling thread's task until it parks, yields or ends, and says whether it ended.
///
/// A coroutine never resumes another. It leaves the next frame in the task's record, or a wait in
/// the thread's context, and returns here. So no stack grows, whatever the compiler makes of tail
/// calls, and no frame is published to another thread while it is still running.
[[gnu::always_inline]] inline bool resume(ThreadContext& thread, TaskRecord& task,
                                          Home& home) noexcept {
  if (task.yielded) [[unlikely]] {
    task.yielded = false;
    thread.parking = task.postponed;
  }
  for (;;) {
    if (Wait* wait = thread.parking) {
      thread.parking = nullptr;
      if (thread.park_listener != nullptr) [[unlikely]] {
        std::exchange(thread.park_listener, nullptr)->before_parking();
      }
      // It yields before the operation, so that it takes no lock or item to the back of the queue.
      if (--thread.budget < 0 || thread.yields) [[unlikely]] {
        thread.yields = false;
        task.yielded = true;
        task.postponed = wait;
        home.push_last(task);
        return false;
      }
      if (park(task, *wait, home)) return false;
    }
    if (!task.frame) return true;
    task.frame.resume();
  }
}

/// Gives the calling thread another context for a while.
class [[nodiscard]] ContextScope {
 public:
  explicit ContextScope(const ThreadContext& context) noexcept
      : outer_(std::exchange(this_thread, context)) {}
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() { this_thread = outer_; }

 private:
  ThreadContext outer_;
};

}  // namespace netpark::detail
