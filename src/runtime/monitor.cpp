#include "runtime/monitor.hpp"

#include <algorithm>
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

/// How long one task may hold a worker, unless the monitor is alert. Then it is one tick.
constexpr auto patience = 1000us;
constexpr auto calm_tick = 4000us;
constexpr auto alert_tick = 500us;
constexpr auto blocked_tick = 100us;

// Short time slices let these threads go before the spinning ones that they are there to replace.
constexpr auto monitor_slice = 100us;
constexpr auto spare_slice = 200us;

/// Stuck tasks come in runs, so the monitor stays alert for a time that grows with the last one's.
constexpr auto shortest_alert = 20ms;
constexpr auto longest_alert = 1000ms;
constexpr int alert_per_stuck_time = 5;

void extend(std::atomic<steady_clock::time_point>& until, steady_clock::time_point time) noexcept {
  for (auto known = until.load(); known < time && !until.compare_exchange_weak(known, time);) {
  }
}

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
  sys::set_time_slice(monitor_slice);
  std::vector<Sighting> sightings(scheduler_.workers().size());
  while (!stopping_) {
    const TimePoint now = steady_clock::now();
    auto tick = now < alert_until_.load() ? alert_tick : calm_tick;
    for (const auto& worker : scheduler_.workers()) {
      Sighting& sighting = sightings[worker->index()];
      watch(*worker, sighting, now);
      if (sighting.state != Worker::in_runtime) tick = std::min(tick, patience);
    }
    parker_.sleep(now + (now < blocked_until_.load() ? blocked_tick : tick));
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
  const bool is_blocked = sys::is_blocked(stuck->thread);
  if (is_blocked || now - last.since >= (now < alert_until_.load() ? alert_tick : patience)) {
    rescue(worker, state, *stuck, {.time = now, .was_blocked = is_blocked});
  }
}

void Monitor::notice_return(const Replacement& replacement) noexcept {
  const TimePoint now = steady_clock::now();
  const TimePoint until = now + std::min<Clock::duration>(
                                    (now - replacement.time) * alert_per_stuck_time, longest_alert);
  extend(alert_until_, until);
  if (replacement.was_blocked) extend(blocked_until_, until);
}

void Monitor::rescue(Worker& worker, std::uint64_t task_number, const Worker::Stuck& stuck,
                     const Replacement& replacement) {
  if (scheduler_.shares_tasks()) {
    worker.home().set_sharing(Sharing::at_once);
    if (worker.home().offers_tasks()) scheduler_.thieves().wake();
  }
  Spare* spare = find_spare();
  if (spare == nullptr) return;
  if (!worker.take_over(task_number, *spare, replacement)) return put_back(*spare);
  take_overs_.add();
  extend(alert_until_, replacement.time + shortest_alert);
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
  sys::set_time_slice(spare_slice);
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
