#pragma once

#include <cstddef>
#include <memory>
#include <source_location>
#include <string>
#include <utility>

#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/detail/job_record.hpp>
#include <netpark/runtime/diagnostics.hpp>
#include <netpark/runtime/job.hpp>
#include <netpark/runtime/options.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark {
namespace detail {

void run_to_end(TaskRecord& task, const RuntimeOptions& options);

}  // namespace detail

/// Runs `work` on a new runtime, of which the calling thread is a worker. When it ends, the other
/// tasks are cancelled and joined; then `run` gives its value, or rethrows its exception.
/// Throws `std::system_error` if the runtime cannot start, and `std::invalid_argument` for a bad
/// option.
template <detail::Startable Work>
auto run(Work&& work, const RuntimeOptions& options = {},
         std::source_location site = std::source_location::current()) {
  detail::JobRecord record(detail::as_task(std::forward<Work>(work)), site);
  detail::run_to_end(record, options);
  return record.outcome.take();
}

/// Workers on threads of their own, inside a program that has its own main loop. A process may
/// have several. Any thread may call any method.
class Runtime {
 public:
  /// Throws `std::system_error` if it cannot get its threads or descriptors.
  explicit Runtime(const RuntimeOptions& options = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  /// Shuts down with no grace.
  ~Runtime();

  /// As `netpark::go`. Throws `std::logic_error` once the runtime has shut down.
  template <detail::Startable Work>
  auto go(Work&& work, std::source_location site = std::source_location::current()) {
    return detail::start_job(detail::as_task(std::forward<Work>(work)), site, scheduler_.get());
  }

  template <class Callable, class Argument, class... Arguments>
    requires detail::TaskFunction<Callable, Argument, Arguments...>
  auto go(Callable&& callable, Argument&& argument, Arguments&&... arguments) {
    return go(detail::as_task(std::forward<Callable>(callable), std::forward<Argument>(argument),
                              std::forward<Arguments>(arguments)...),
              {});
  }

  /// As `netpark::go_on`.
  template <detail::Startable Work>
  auto go_on(std::size_t worker, Work&& work,
             std::source_location site = std::source_location::current()) {
    return detail::start_job(detail::as_task(std::forward<Work>(work)), site, scheduler_.get(),
                             worker);
  }

  /// Gives the tasks `grace` to finish, cancels those that have not, and joins them and the
  /// threads. True if none had to be cancelled. Throws `std::logic_error` in one of those tasks.
  bool shutdown(Deadline grace = Clock::duration::zero());

  [[nodiscard]] std::size_t worker_count() const noexcept;
  [[nodiscard]] std::string poller_name() const;
  [[nodiscard]] Stats stats() const;

 private:
  std::unique_ptr<detail::Scheduler> scheduler_;
};

// These describe the caller's runtime, which outside any is the one in the background.

[[nodiscard]] std::size_t worker_count();
/// How it waits for I/O: the poller's name, with `+io_uring` where calls are batched.
[[nodiscard]] std::string poller_name();

/// The index of the worker that is running the calling task. Throws `std::logic_error` off workers.
[[nodiscard]] std::size_t worker_index();

}  // namespace netpark
