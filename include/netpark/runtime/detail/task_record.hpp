#pragma once

#include <atomic>
#include <coroutine>
#include <exception>
#include <optional>
#include <source_location>

#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/base/detail/pool.hpp>
#include <netpark/base/error.hpp>
#include <netpark/runtime/clock.hpp>

namespace netpark::detail {

class CancelScope;
class FiberSwitch;
class Home;
class Scheduler;
class Wait;
class Worker;
struct TaskRecord;
struct WorkerThread;

/// The value of an `Errc` that says why a task was cancelled, while it was not.
inline constexpr Errc not_cancelled{};

/// Where a task came from, for dumps and logs.
struct Origin {
  std::source_location function;
  std::source_location started_at;  // Empty if unknown.
};

/// Hears that a task has finished, on the thread that finished it, with no lock held.
class JoinListener {
 public:
  virtual void on_finished(TaskRecord& task) noexcept = 0;

 protected:
  ~JoinListener() = default;
};

/// What the scheduler knows of one chain of coroutines, from `go` until its result is taken.
struct TaskRecord : ListNode<TaskRecord>, pool::Allocated {
  TaskRecord() noexcept {}  // NOLINT(modernize-use-equals-default): the union forbids it.
  TaskRecord(const TaskRecord&) = delete;
  TaskRecord& operator=(const TaskRecord&) = delete;
  virtual ~TaskRecord() = default;

  /// How a task ended, if it threw or gave a failed `Result`.
  struct Failure {
    std::exception_ptr exception;
    std::optional<Error> error;
  };
  /// Destroys the result of a finished task, for which nobody has any use but as a failure.
  virtual Failure discard_result() noexcept { return {}; }

  [[nodiscard]] Errc cancellation() const noexcept {
    return effective_reason.load(std::memory_order_relaxed);
  }

  [[nodiscard]] bool has_finished() const noexcept {
    return finished.load(std::memory_order_acquire);
  }
  /// Only before it is queued for the first time.
  void start_cancelled(Errc why) noexcept {
    reason = why;
    effective_reason.store(why, std::memory_order_relaxed);
  }

  // For the thread that runs the task.
  std::coroutine_handle<> frame;  // The innermost coroutine; null when the outermost has returned.
  TaskRecord* next_in_queue = nullptr;
  Origin origin;

  // Written under the task's lock, which is `locked`; see `Home::lock_task`.
  std::atomic<Home*> home{nullptr};
  Wait* wait = nullptr;  // From parking until the task runs again.
  union {
    Clock::time_point waiting_since{};  // While there is a `wait`.
    Wait* postponed;                    // While `yielded`: the wait that it has yet to start.
  };
  CancelScope* scope = nullptr;      // The innermost.
  JoinListener* listener = nullptr;  // Null while its `Job` is held and not awaited.
  Errc reason = not_cancelled;       // Of the task as a whole.
  std::atomic<Errc> effective_reason{not_cancelled};  // In the innermost scope.
  std::atomic<bool> finished{false};  // Releases the result to whoever reads it as true.
  std::atomic<bool> locked{false};

  bool cut_off = false;  // Cancellation has ended one of its waits. For the running thread.
  bool yielded = false;  // Its budget ran out. For the running thread.
  bool joined = false;   // Its result has been taken. For the holder of its `Job`.

  // Set before it starts.
  bool bound : 1 = false;     // It may run only on its worker's own thread.
  bool is_child : 1 = false;  // Shutdown reaches it through its parent, which may be shielded.
};

/// Hears once that the running task is about to wait or to yield, with no lock held. So what only a
/// slow task needs is not set up for the quick ones.
class ParkListener {
 public:
  virtual void before_parking() noexcept = 0;

 protected:
  ~ParkListener() = default;
};

/// What the calling thread is doing for netpark.
struct ThreadContext {
  TaskRecord* task = nullptr;
  Wait* parking = nullptr;                // What `task` has just suspended on.
  ParkListener* park_listener = nullptr;  // `task` sets it, and clears it if it does not park.
  int budget = 0;        // How many more operations `task` may finish without yielding.
  bool yields = false;   // `task` lets the others run before it starts `parking`.
  Home* home = nullptr;  // Where the tasks that this thread starts or wakes go, if they may.
  Scheduler* scheduler = nullptr;
  Worker* worker = nullptr;  // The monitor may have given it to another thread since.
  WorkerThread* worker_thread = nullptr;
  FiberSwitch* fiber = nullptr;  // Set while the thread is on a fiber's stack.
  const std::atomic<Clock::time_point>* virtual_now = nullptr;
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadContext this_thread;

/// Makes dumps show the running task under the function that does its work.
void rename_this_task(std::source_location function) noexcept;

/// Cancels the whole task, from any thread, unless it is cancelled or finished already.
void cancel_task(TaskRecord& task, Errc reason) noexcept;

}  // namespace netpark::detail
