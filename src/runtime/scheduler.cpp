#include "runtime/scheduler.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "base/immortal.hpp"
#include "runtime/trim_request.hpp"
#include "sys/process.hpp"

namespace netpark::detail {
namespace {

struct Registry {
  std::mutex mutex;
  List<Scheduler> schedulers;
};

RuntimeOptions resolved(RuntimeOptions options, std::size_t cpu_count) {
  if (options.virtual_clock) {
    options.workers = 1;
    options.busy_poll = {};
  }
  if (options.workers == 0) options.workers = cpu_count;
  if (options.virtual_clock || options.scheduling == Scheduling::pinned) {
    options.monitor.enabled = false;
  }
  const char* uring = std::getenv("NETPARK_URING");  // NOLINT(concurrency-mt-unsafe)
  if (uring != nullptr && std::string_view(uring) == "0") options.io_uring = false;
  return options;
}

}  // namespace

Scheduler::Scheduler(const RuntimeOptions& options, bool lend_caller)
    : cpu_count_(sys::usable_cpu_count()),
      options_(resolved(options, cpu_count_)),
      cpus_(options.pin_to_cpus ? sys::allowed_cpus() : std::vector<unsigned>()),
      blocking_pool_("netpark-block", 0, options.blocking_threads,
                     [this] { unpin_this_thread(); }) {
  sys::can_fence_all_threads();  // Asked now, while it is cheap.
  for (std::size_t index = 0; index < options_.workers; ++index) {
    workers_.push_back(std::make_unique<Worker>(*this, index));
  }
  try {
    if (options_.monitor.enabled) monitor_.start();
    for (std::size_t index = lend_caller ? 1 : 0; index < workers_.size(); ++index) {
      threads_.emplace_back([this, index] {
        sys::name_this_thread("netpark-" + std::to_string(index));
        run_worker(*workers_[index]);
      });
    }
  } catch (...) {
    drain();
    join();
    throw;
  }
  auto& registry = immortal<Registry>();
  const std::scoped_lock lock(registry.mutex);
  registry.schedulers.push_back(*this);
}

Scheduler::~Scheduler() {
  drain();
  cancel_tasks();
  join();
  auto& registry = immortal<Registry>();
  const std::scoped_lock lock(registry.mutex);
  registry.schedulers.remove(*this);
  for (const auto& worker : workers_) worker->home().wait_for_wakers();
}

Scheduler& Scheduler::background() {
  static Scheduler* const scheduler = new Scheduler({}, false);
  return *scheduler;
}

void Scheduler::for_each(const std::function<void(Scheduler&)>& visit) {
  auto& [mutex, schedulers] = immortal<Registry>();
  const std::scoped_lock lock(mutex);
  for (Scheduler* each = schedulers.front(); each != nullptr; each = schedulers.after(*each)) {
    visit(*each);
  }
}

bool Scheduler::admit_elsewhere(TaskRecord& task, std::size_t worker, bool held_back) {
  return home_for(task, worker).admit(task, held_back ? Home::Place::nowhere : Home::Place::last);
}

Home& Scheduler::home_for(const TaskRecord& task, std::size_t worker) {
  if (worker != any_worker) {
    if (worker >= workers_.size()) throw std::out_of_range("netpark::go_on: no such worker");
    return workers_[worker]->home();
  }
  if (this_thread.scheduler != this || this_thread.home == nullptr) return next_in_turn().home();
  return task.bound && shares_tasks() ? home_for_fiber(*this_thread.home) : *this_thread.home;
}

// A fiber cannot be stolen later, so it is spread now. A lone one among short tasks stays, since
// its starter is most likely about to wait for it.
Home& Scheduler::home_for_fiber(Home& here) noexcept {
  if (here.bound_population() == 0 && here.sharing() != Sharing::at_once) return here;
  Home* emptiest = &next_in_turn().home();
  for (const auto& worker : workers_) {
    Home& home = worker->home();
    if (home.bound_population() < emptiest->bound_population()) emptiest = &home;
  }
  return *emptiest;
}

Worker& Scheduler::next_in_turn() noexcept {
  return *workers_[turn_.fetch_add(1, std::memory_order_relaxed) % workers_.size()];
}

poll::Driver& Scheduler::driver_for(bool bound) noexcept {
  Worker* const here = this_thread.scheduler == this ? this_thread.worker : nullptr;
  if (here != nullptr && (bound || !shares_tasks())) return here->driver();

  // A connection's task follows its events, so this is what spreads connections over the workers.
  poll::Driver& other = next_in_turn().driver();
  if (here == nullptr) return other;
  const auto load = [](const poll::Driver& driver) { return driver.counters().descriptors.get(); };
  return load(other) + 1 < load(here->driver()) ? other : here->driver();
}

void Scheduler::run_worker(Worker& worker) {
  if (!cpus_.empty()) (void)sys::run_only_on({cpus_[worker.index() % cpus_.size()]});
  worker.run();
}

void Scheduler::serve_on_caller() {
  run_worker(*workers_.front());
  unpin_this_thread();
}

void Scheduler::unpin_this_thread() const {
  if (!cpus_.empty()) (void)sys::run_only_on(cpus_);
}

void Scheduler::leave_idle() noexcept {
  idle_workers_.fetch_sub(1);
  monitor_.notice_activity();
}

void Scheduler::wake() noexcept {
  // A read-modify-write, so that a worker whose `enter_idle` comes later sees the tasks on offer.
  if (idle_workers_.fetch_add(0) == 0) return;
  for (const auto& worker : workers_) {
    if (worker->is_idle() && worker->home().rouse()) return;
  }
}

Home* Scheduler::find_victim(const Worker& thief) const noexcept {
  if (!shares_tasks()) return nullptr;
  for (std::size_t step = 1; step < workers_.size(); ++step) {
    Home& home = workers_[(thief.index() + step) % workers_.size()]->home();
    if (home.offers_tasks()) return &home;
  }
  return nullptr;
}

void Scheduler::drain() noexcept {
  // Whoever finishes the last task later takes its home's lock after us, and so sees the flag.
  draining_.store(true, std::memory_order_relaxed);
  close_if_empty();
}

void Scheduler::cancel_tasks() noexcept {
  for (const auto& worker : workers_) worker->home().cancel_tasks();
}

void Scheduler::close_if_empty() noexcept {
  const std::scoped_lock lock(close_mutex_);
  if (is_closed()) return;
  bool empty = true;
  for (const auto& worker : workers_) {
    worker->home().lock().lock();
    // A worker may still be destroying the value of its last task, which can start another.
    empty = empty && worker->home().population() == 0 && !worker->is_in_task_locked();
  }
  for (const auto& worker : workers_) {
    if (empty) worker->home().close_locked();
    worker->home().lock().unlock();
  }
  if (!empty) return;
  closed_.store(true, std::memory_order_relaxed);
  for (const auto& worker : workers_) worker->home().interrupt();
  has_closed_.notify_all();
}

bool Scheduler::shutdown(Deadline grace) {
  if (this_thread.scheduler == this)
    misuse("a netpark::Runtime cannot be shut down by its own task");
  drain();
  std::unique_lock lock(close_mutex_);
  const auto closed = [this] { return is_closed(); };
  if (grace.is_never()) {
    has_closed_.wait(lock, closed);
  } else {
    has_closed_.wait_until(lock, grace.time(), closed);
  }
  lock.unlock();
  cancel_tasks();
  join();
  return std::ranges::none_of(workers_,
                              [](const auto& worker) { return worker->home().has_cut_short(); });
}

void Scheduler::join() noexcept {
  // Not `std::call_once`, which Clang cannot link against a libstdc++ for Windows.
  const std::scoped_lock lock(join_mutex_);
  if (std::exchange(joined_, true)) return;
  for (std::thread& thread : threads_) thread.join();
  monitor_.stop();
  blocking_pool_.stop();
  for (const auto& worker : workers_) worker->retire();
  if (const auto trim = trim_request.exchange(nullptr)) trim(Trim::all);
}

void Scheduler::add_stats_to(Stats& stats) const {
  for (const auto& worker : workers_) {
    const Home& home = worker->home();
    const poll::Driver::Counters& driver = worker->driver().counters();
    ++stats.workers;
    stats.tasks += home.population();
    stats.queued_tasks += home.queue().size();
    stats.timers += home.timer_count();
    stats.tasks_started += home.admitted();
    stats.steals += worker->steals();
    stats.descriptors += driver.descriptors.get();
    stats.polls += driver.polls.get();
    stats.batches += driver.batches.get();
    stats.batched_calls += driver.batched_calls.get();
  }
  stats.spare_threads += monitor_.spare_count();
  stats.take_overs += monitor_.take_overs();
  stats.blocking_threads += blocking_pool_.thread_count();
}

}  // namespace netpark::detail
