#include "runtime/monitor.hpp"

#include <exception>
#include <string>
#include <utility>

#include <netpark/base/log.hpp>

#include "base/pool.hpp"
#include "runtime/describe.hpp"
#include "runtime/scheduler.hpp"
#include "sys/process.hpp"

namespace netpark::detail {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

/// How long one task may hold a worker.
constexpr auto patience = 1000us;
constexpr auto calm_tick = 4000us;
constexpr auto blocked_tick = 100us;
/// How long a take-over keeps the monitor ticking faster.
constexpr auto alert_period = 1s;

}  // namespace

void Monitor::start() {
  thread_ = std::thread([this] { run(); });
}

void Monitor::stop() noexcept {
  if (!thread_.joinable()) return;
  stopping_ = true;
  parker_.wake();
  thread_.join();
  for (const auto& spare : spares_) {
    spare->parker.wake();
    spare->thread.join();
  }
  spare_count_.set(0);
}

void Monitor::run() {
  sys::name_this_thread("netpark-monitor");
  sys::make_this_thread_punctual();
  std::vector<Sighting> sightings(scheduler_.workers().size());
  while (!stopping_) {
    const TimePoint now = steady_clock::now();
    auto tick = now < alert_until_ ? patience : calm_tick;
    for (const auto& worker : scheduler_.workers()) {
      Sighting& sighting = sightings[worker->index()];
      watch(*worker, sighting, now);
      if (sighting.state != Worker::in_runtime) tick = patience;
    }
    parker_.sleep(now + (now < blocked_until_ ? blocked_tick : tick));
    sleep_while_idle();
  }
}

void Monitor::sleep_while_idle() {
  std::uint64_t polls = 0;
  for (const auto& worker : scheduler_.workers()) polls += worker->driver().counters().polls.get();
  if (std::exchange(polls_seen_, polls) != polls || stopping_) return;
  dormant_ = true;
  if (scheduler_.is_idle()) parker_.sleep();
  dormant_ = false;
}

void Monitor::watch(Worker& worker, Sighting& last, TimePoint now) {
  const std::uint64_t state = worker.state();
  if (state == Worker::in_runtime || state != last.state) {
    // Its tasks may have grown slower than the stride that it chose for them.
    if (state != Worker::in_runtime) worker.nudge();
    last = {state, now};
    return;
  }
  const std::optional<Worker::Stuck> stuck = worker.inspect(state);
  if (!stuck) return;
  const bool overdue = now - last.since >= patience;
  if (overdue) rescue(worker, state, *stuck);
  if (!sys::is_blocked(stuck->thread)) return;
  if (!overdue) rescue(worker, state, *stuck);
  if (worker.state() != state) blocked_until_ = now + alert_period;
}

void Monitor::rescue(Worker& worker, std::uint64_t task_number, const Worker::Stuck& stuck) {
  if (scheduler_.shares_tasks()) {
    worker.home().set_sharing(Sharing::at_once);
    if (worker.home().offers_tasks()) scheduler_.thieves().wake();
  }
  Spare* spare = find_spare();
  if (spare == nullptr) return;
  if (!worker.take_over(task_number, *spare)) return put_back(*spare);
  take_overs_.add();
  alert_until_ = steady_clock::now() + alert_period;
  spare->assignment = &worker;
  spare->parker.wake();
  if (scheduler_.options().monitor.log && logs_.allow()) {
    log(LogLevel::warning, "worker " + std::to_string(worker.index()) +
                               " was taken over from the stuck task " + describe(stuck.origin));
  }
}

Monitor::Spare* Monitor::find_spare() {
  const std::scoped_lock lock(idle_spares_mutex_);
  if (!idle_spares_.empty()) {
    Spare* spare = idle_spares_.back();
    idle_spares_.pop_back();
    return spare;
  }
  if (spares_.size() >= scheduler_.options().monitor.spare_threads) return nullptr;
  try {
    spares_.reserve(spares_.size() + 1);
    idle_spares_.reserve(spares_.capacity());
    auto spare = std::make_unique<Spare>();
    spare->thread = std::thread([this, &self = *spare] { run_spare(self); });
    spare_count_.add();
    return spares_.emplace_back(std::move(spare)).get();
  } catch (const std::exception& failure) {
    if (logs_.allow()) log(LogLevel::warning, std::string("no spare thread: ") + failure.what());
    return nullptr;
  }
}

void Monitor::run_spare(Spare& spare) {
  sys::name_this_thread("netpark-spare");
  for (;;) {
    if (Worker* worker = spare.assignment.exchange(nullptr)) {
      worker->stand_in(spare);
      pool::trim();
      put_back(spare);
    } else if (stopping_) {
      return;
    } else {
      spare.parker.sleep();
    }
  }
}

void Monitor::put_back(Spare& spare) {
  const std::scoped_lock lock(idle_spares_mutex_);
  idle_spares_.push_back(&spare);
}

}  // namespace netpark::detail
