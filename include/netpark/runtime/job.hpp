#pragma once

#include <cstddef>
#include <source_location>
#include <type_traits>
#include <utility>

#include <netpark/runtime/detail/job_record.hpp>
#include <netpark/runtime/detail/wait.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark {
namespace detail {

inline constexpr std::size_t any_worker = static_cast<std::size_t>(-1);

/// Starts a task on `scheduler`, or on the caller's if that is null. If it throws, it has deleted
/// the record.
void launch(TaskRecord& task, Scheduler* scheduler = nullptr, std::size_t worker = any_worker);
/// Deletes the record once the task has finished. An exception still in it ends the process.
void detach(TaskRecord& task) noexcept;

/// Waits for a task to finish. Cancelling it cancels the task, except in a `select`.
class JoinWait : public Wait, private JoinListener {
 public:
  static constexpr bool selectable = true;

  void check_awaitable() const {
    if (job_ == nullptr || job_->joined || job_ == this_thread.task) {
      misuse("this netpark::Job has been awaited, has no task, or is the awaiting task's own");
    }
  }
  bool await_ready() {
    check_awaitable();
    return --this_thread.budget >= 0 && job_->has_finished();
  }
  bool try_now() noexcept final { return job_->has_finished(); }
  bool start() noexcept final;
  void cancel(Errc reason) noexcept final;

 protected:
  explicit JoinWait(TaskRecord* job) noexcept : Wait(WaitKind::job), job_(job) {}
  JoinWait(JoinWait&&) noexcept = default;
  ~JoinWait() = default;

  /// The finished task, whose result the caller takes.
  [[nodiscard]] TaskRecord& join() const noexcept {
    // Work that was cut off by our cancellation is our work, cut off.
    TaskRecord& self = *this_thread.task;
    if (job_->cut_off && self.cancellation() != not_cancelled) self.cut_off = true;
    job_->joined = true;
    return *job_;
  }

 private:
  void on_finished(TaskRecord& /*task*/) noexcept final { complete(); }
  void cancel_job(Errc reason) noexcept;

  TaskRecord* job_;
};

template <class T>
class JobAwaiter final : public JoinWait {
 public:
  explicit JobAwaiter(JobRecord<T>* record) noexcept : JoinWait(record) {}

  T await_resume() { return static_cast<JobRecord<T>&>(join()).outcome.take(); }

  /// As a branch of `select`, which can be interrupted without waiting for the task.
  AsResult<T> select_resume() {
    if (interrupted()) return interruption_error();
    if constexpr (std::is_void_v<T>) {
      await_resume();
      return {};
    } else {
      return await_resume();
    }
  }
};

}  // namespace detail

/// A handle to a running task. Await it once for the task's value, or its exception. Dropping it
/// lets the task run on by itself.
///
/// Cancelling whoever awaits a job cancels the job too, and still waits for it. Two tasks must not
/// wait for each other's jobs, even in a `select`.
template <class T = void>
class Job {
 public:
  static constexpr bool is_netpark_awaitable = true;

  Job() = default;
  Job(Job&& other) noexcept : record_(std::exchange(other.record_, nullptr)) {}
  Job& operator=(Job other) noexcept {
    std::swap(record_, other.record_);
    return *this;
  }
  ~Job() {
    if (record_ == nullptr) return;
    if (record_->joined) {
      delete record_;
    } else {
      detail::detach(*record_);
    }
  }

  /// Ends the task's current wait, and its later ones, with `cancelled`. Any thread may call it,
  /// also while the job is awaited.
  void cancel() const noexcept {
    if (record_ != nullptr) detail::cancel_task(*record_, Errc::cancelled);
  }

  /// Whether awaiting it would not wait.
  [[nodiscard]] bool done() const noexcept { return record_ == nullptr || record_->has_finished(); }

  detail::JobAwaiter<T> operator co_await() { return detail::JobAwaiter<T>(record_); }

  /// For the functions that start tasks.
  static Job launch(detail::JobRecord<T>* record, detail::Scheduler* scheduler,
                    std::size_t worker) {
    detail::launch(*record, scheduler, worker);
    return Job(record);
  }

 private:
  explicit Job(detail::JobRecord<T>* record) noexcept : record_(record) {}

  detail::JobRecord<T>* record_ = nullptr;
};

namespace detail {

template <class T>
Job<T> start_job(Task<T>&& task, std::source_location site, Scheduler* scheduler = nullptr,
                 std::size_t worker = any_worker) {
  return Job<T>::launch(new_record(std::move(task), site), scheduler, worker);
}

}  // namespace detail

/// Starts `work` as a task of its own, which inherits no cancellation but the runtime's shutdown.
/// It is a `Task`, another awaitable, or a callable; the task owns it, so a lambda's captures last.
/// Outside any runtime, the task runs on one that the process keeps in the background.
template <detail::Startable Work>
auto go(Work&& work, std::source_location site = std::source_location::current()) {
  return detail::start_job(detail::as_task(std::forward<Work>(work)), site);
}

/// Starts `callable(arguments...)` as a task that owns copies of them all.
template <class Callable, class Argument, class... Arguments>
  requires detail::TaskFunction<Callable, Argument, Arguments...>
auto go(Callable&& callable, Argument&& argument, Arguments&&... arguments) {
  return detail::start_job(
      detail::as_task(std::forward<Callable>(callable), std::forward<Argument>(argument),
                      std::forward<Arguments>(arguments)...),
      {});
}

/// Starts `work` on the worker with this index, where `Scheduling::pinned` keeps it.
/// Throws `std::out_of_range` unless `worker < worker_count()`.
template <detail::Startable Work>
auto go_on(std::size_t worker, Work&& work,
           std::source_location site = std::source_location::current()) {
  return detail::start_job(detail::as_task(std::forward<Work>(work)), site, nullptr, worker);
}

}  // namespace netpark
