#include "io/endpoint.hpp"

#include <utility>

#include "io/deadline_timer.hpp"
#include "io/farewell.hpp"

namespace netpark::detail {
namespace {

using Role = EndpointOperation::Role;
using Status = poll::Operation::Status;

EndpointOperation* as_operation(QueuedWait* wait) noexcept {
  return static_cast<EndpointOperation*>(wait);
}

/// Unlike `kind`, which the transport may be changing, this is safe to read at any time.
poll::Direction lane_of(const Wait& operation) noexcept {
  const WaitKind kind = operation.waits_for();
  return kind == WaitKind::write || kind == WaitKind::dial ? poll::outbound : poll::inbound;
}

/// A deadline is for calls, and not for bytes that a call has handed over.
bool heeds_deadline(const EndpointOperation& operation) noexcept {
  return operation.has_task() && operation.role() != Role::farewell;
}

}  // namespace

void Endpoint::drop_handle() noexcept {
  if (handles_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  close(Closing::gracefully);
  drop_reference();
}

bool Endpoint::submit(Operation& operation, Entry entry) noexcept {
  const poll::Direction direction = lane_of(operation);
  Lane& lane = lanes_[direction];
  {
    const Locked lock(lock_);
    const Errc refusal = refusal_locked(direction);
    if (refusal == Errc::closed || (refusal != Errc() && heeds_deadline(operation))) [[unlikely]] {
      const bool is_farewell = operation.role() == Role::farewell;
      if (!is_farewell) operation.set_interruption(refusal);
      if (!is_farewell || state_ == State::released) return true;
    }
    if (direction == poll::outbound && writing_ != Writing::open) [[unlikely]] {
      const bool is_new = entry == Entry::ordinary ? operation.size != 0 : entry == Entry::for_turn;
      if (is_new) return operation.fail(std::errc::broken_pipe);
    }
    const Deadline deadline = lane.deadline.load(std::memory_order_relaxed);
    if (!deadline.is_never() && heeds_deadline(operation)) {
      set_timer_locked(operation, deadline.time());
    }
    if (entry == Entry::in_turn) {
      lane.operations.push_front(operation);
    } else {
      lane.operations.push_back(operation);
    }
    if (lane.operations.front() != &operation) return false;
  }
  if (!drive(operation)) return false;
  Operation* next = retire(operation);
  if (next != nullptr) restart(*next);
  return true;
}

bool Endpoint::drive(Operation& operation) noexcept {
  while (begin(operation)) {
    if (is_over(operation)) return true;
  }
  return false;
}

void Endpoint::on_finished(Operation& operation) noexcept {
  if (is_over(operation) || drive(operation)) conclude(&operation);
}

void Endpoint::restart(Operation& operation) noexcept {
  if (drive(operation)) conclude(&operation);
}

void Endpoint::conclude(Operation* operation) noexcept {
  do {
    // Once it is complete, only its successor keeps this endpoint alive.
    std::exchange(operation, retire(*operation))->finish();
  } while (operation != nullptr && drive(*operation));
}

EndpointOperation* Endpoint::retire(Operation& operation) noexcept {
  WaitQueue& lane = lanes_[lane_of(operation)].operations;
  lock_.lock();
  lane.remove(operation);
  // An operation that was too far along to be stopped delivers what it has.
  if (operation.status != Status::abandoned) operation.set_interruption(not_cancelled);
  const bool turn_goes_on = is_in_turn_ && lane_of(operation) == poll::outbound;
  Operation* next = turn_goes_on ? nullptr : as_operation(lane.front());
  if (state_ == State::open && writing_ != Writing::ending) {
    lock_.unlock();
  } else {
    wind_down_and_unlock();
  }
  return next;
}

void Endpoint::begin_turn(Operation& request, Operation& placeholder) noexcept {
  const Locked lock(lock_);
  WaitQueue& lane = lanes_[poll::outbound].operations;
  lane.remove(request);
  lane.push_front(placeholder);
  lane.push_front(request);
  is_in_turn_ = true;
}

void Endpoint::end_turn(Operation& placeholder) noexcept {
  {
    const Locked lock(lock_);
    is_in_turn_ = false;
  }
  conclude(&placeholder);
}

void Endpoint::wind_down_and_unlock() noexcept {
  const bool has_writers = !lanes_[poll::outbound].operations.empty();
  if (writing_ == Writing::ending && !has_writers && state_ == State::open) {
    writing_ = Writing::ending_now;
    lock_.unlock();
    end_writing();
    lock_.lock();
    writing_ = Writing::ended;
  }
  const bool is_unused =
      !has_writers && lanes_[poll::inbound].operations.empty() && writing_ != Writing::ending_now;
  const bool releases = state_ == State::closing && is_unused;
  const Closing how = closing_;
  if (releases) state_ = State::released;
  lock_.unlock();
  if (releases) release(how);
}

void Endpoint::stop_locked(Operation& operation, Errc reason, Stopped& stopped) noexcept {
  if (!WaitQueue::holds(operation) || operation.interrupted()) return;
  operation.set_interruption(reason);
  const poll::Direction direction = lane_of(operation);
  WaitQueue& lane = lanes_[direction].operations;
  if (lane.front() != &operation) {
    lane.remove(operation);
    stopped.queued.push_back(operation);
  } else if (withdraw(operation)) {
    stopped.withdrawn[direction] = &operation;
  }
}

void Endpoint::complete(Stopped& stopped) noexcept {
  for (Operation* operation : stopped.withdrawn) {
    if (operation != nullptr) on_finished(*operation);
  }
  while (QueuedWait* operation = stopped.queued.pop_front()) as_operation(operation)->finish();
}

void Endpoint::interrupt(Operation& operation, Errc reason) noexcept {
  Stopped stopped;
  {
    const Locked lock(lock_);
    stop_locked(operation, reason, stopped);
  }
  complete(stopped);
}

void Endpoint::enforce_deadline(poll::Direction direction, Operation* only) noexcept {
  Stopped stopped;
  {
    const Locked lock(lock_);
    Lane& lane = lanes_[direction];
    const Deadline deadline = lane.deadline.load(std::memory_order_relaxed);
    QueuedWait* next = only != nullptr ? only : lane.operations.front();
    if (next == nullptr || !WaitQueue::holds(*next) || deadline.is_never()) return;
    const bool has_passed = deadline.has_passed();
    while (Operation* operation = as_operation(next)) {
      next = only != nullptr ? nullptr : lane.operations.after(*operation);
      if (!heeds_deadline(*operation)) continue;
      if (has_passed) {
        stop_locked(*operation, Errc::timeout, stopped);
      } else {
        set_timer_locked(*operation, deadline.time());
      }
    }
  }
  complete(stopped);
}

void Endpoint::set_timer_locked(Operation& operation, Clock::time_point deadline) noexcept {
  if (operation.timer_ == nullptr) {
    // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new)
    operation.timer_ = new Operation::DeadlineTimer(operation, lane_of(operation));
  }
  operation.timer_->try_disarm();
  operation.timer_->arm(operation.task(), deadline);
}

void Endpoint::close(Closing how) noexcept {
  Stopped stopped;
  lock_.lock();
  const bool is_news =
      state_ == State::open || (state_ == State::closing && how == Closing::by_reset);
  if (!is_news) return lock_.unlock();
  bool keeps_outbox = false;
  state_ = State::closing;
  closing_ = how;
  for (Lane& lane : lanes_) {
    for (QueuedWait* next = lane.operations.front(); Operation* operation = as_operation(next);) {
      next = lane.operations.after(*operation);
      if (how == Closing::gracefully && operation->role() == Role::outbox) {
        keeps_outbox = true;
      } else {
        stop_locked(*operation, Errc::closed, stopped);
      }
    }
  }
  wind_down_and_unlock();
  complete(stopped);
  if (keeps_outbox) see_outbox_off(*this);
}

bool Endpoint::close_write() noexcept {
  lock_.lock();
  const bool is_open = state_ == State::open;
  if (writing_ <= Writing::sealed) writing_ = Writing::ending;
  wind_down_and_unlock();
  return is_open;
}

std::intptr_t Endpoint::native_handle() noexcept {
  sys::Handle handle = sys::Handle::none;
  if_open([&handle](sys::Handle open) { handle = open; });
  return std::to_underlying(handle);
}

}  // namespace netpark::detail
