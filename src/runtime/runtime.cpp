#include <netpark/runtime/runtime.hpp>

#include <optional>

#include <netpark/runtime/process.hpp>

#include "runtime/scheduler.hpp"
#include "sys/process.hpp"

namespace netpark {
namespace detail {
namespace {

class ShutDownAtEnd final : public JoinListener {
 public:
  explicit ShutDownAtEnd(Scheduler& scheduler) noexcept : scheduler_(scheduler) {}

  void on_finished(TaskRecord& /*task*/) noexcept override {
    scheduler_.cancel_tasks();
    scheduler_.drain();
  }

 private:
  Scheduler& scheduler_;
};

}  // namespace

void run_to_end(TaskRecord& task, const RuntimeOptions& options) {
  std::optional<ShutDownAtEnd> listener;  // Outlives the workers that call it.
  Scheduler scheduler(options, true);
  task.listener = &listener.emplace(scheduler);
  scheduler.spawn(task, 0);
  scheduler.serve_on_caller();
}

}  // namespace detail

Runtime::Runtime(const RuntimeOptions& options)
    : scheduler_(std::make_unique<detail::Scheduler>(options, false)) {}

Runtime::~Runtime() { shutdown(); }

bool Runtime::shutdown(Deadline grace) { return scheduler_->shutdown(grace); }

std::size_t Runtime::worker_count() const noexcept { return scheduler_->workers().size(); }

std::string Runtime::poller_name() const { return scheduler_->workers().front()->driver().name(); }

std::size_t worker_count() { return detail::Scheduler::current().workers().size(); }

std::string poller_name() {
  return detail::Scheduler::current().workers().front()->driver().name();
}

std::size_t worker_index() {
  if (detail::this_thread.worker == nullptr) detail::misuse("this thread is not a netpark worker");
  return detail::this_thread.worker->index();
}

std::uint64_t open_file_limit() noexcept { return sys::open_file_limit(); }

Result<std::uint64_t> raise_open_file_limit() {
  const auto limit = sys::raise_open_file_limit();
  if (!limit) return std::unexpected(Error(limit.error(), "raise the limit on open files"));
  return *limit;
}

std::uint64_t resident_memory() noexcept { return sys::resident_memory(); }

std::uint64_t usable_memory() { return sys::usable_memory(); }

}  // namespace netpark
