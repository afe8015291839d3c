#include "poll/driver_posix.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include <netpark/base/log.hpp>

#include "poll/attempt.hpp"

namespace netpark::poll {
namespace {

using detail::Locked;
using Event = Poller::Event;
using Interest = Poller::Interest;
using Status = Operation::Status;

// A socket that was read in one batch is written in the next. These bounds keep it, and its bytes,
// in the CPU's cache in between.
constexpr std::size_t ready_calls_per_batch = 64;
constexpr std::size_t ready_bytes_per_batch = std::size_t{256} * 1024;
constexpr std::size_t large_receive = std::size_t{32} * 1024;

/// Below this, plain calls cost less than the ring.
constexpr std::size_t smallest_ring_batch = 2;

std::uint64_t token_of(const Descriptor& descriptor) noexcept {
  return std::uint64_t{descriptor.generation} << 32 | descriptor.slot;
}

std::uint32_t slot_of(const Event& event) noexcept {
  return static_cast<std::uint32_t>(event.token);
}

Interest with(Interest interest, Direction direction, bool included) noexcept {
  const auto bit = std::to_underlying(direction == inbound ? Interest::read : Interest::write);
  const auto bits = std::to_underlying(interest);
  return static_cast<Interest>(included ? bits | bit : bits & ~bit);
}

/// The room that a caller offers says nothing of how much will arrive, so that counts as none.
std::size_t expected_input(const Operation& operation) noexcept {
  if (operation.kind == Operation::Kind::custom_inbound) return operation.size;
  return operation.kind == Operation::Kind::receive_pooled ? bytes_at_stake(operation) : 0;
}

}  // namespace

Driver::Driver(std::string_view poller, bool use_ring)
    : poller_(Poller::open(poller)),
      is_edge_triggered_(poller_->is_edge_triggered()),
      ring_(use_ring ? Ring::open() : nullptr),
      name_(poller_->name()) {
  if (ring_) name_.append("+").append(ring_->name());
}

void Driver::attach(Descriptor& descriptor) {
  const std::scoped_lock table_lock(table_lock_);
  const Locked lock(descriptor.lock);
  if (descriptor.driver.load(std::memory_order_relaxed) != nullptr) return;
  if (first_free_slot_ == table_.size()) table_.push_back({.next_free = first_free_slot_ + 1});
  Slot& slot = table_[first_free_slot_];
  slot.descriptor = &descriptor;
  descriptor.slot = std::exchange(first_free_slot_, slot.next_free);
  descriptor.generation = ++slot.generation;
  descriptor.watched = Interest::none;
  descriptor.driver.store(this, std::memory_order_relaxed);
  counters_.descriptors.add();
}

void Driver::detach(Descriptor& descriptor) noexcept {
  // Only the descriptor's lock keeps its driver from retiring, so the locks come in the wrong
  // order.
  for (detail::Backoff backoff;; backoff.pause()) {
    const Locked lock(descriptor.lock);
    Driver* driver = descriptor.driver.load(std::memory_order_relaxed);
    if (driver == nullptr) return;
    const std::unique_lock table_lock(driver->table_lock_, std::try_to_lock);
    if (!table_lock) continue;
    if (descriptor.is_shared) (void)driver->watch(descriptor, Interest::none);
    if (descriptor.watched != Interest::none) {
      driver->poller_->forget(std::to_underlying(descriptor.handle.get()));
    }
    Slot& slot = driver->table_[descriptor.slot];
    slot.descriptor = nullptr;
    slot.next_free = std::exchange(driver->first_free_slot_, descriptor.slot);
    driver->counters_.descriptors.subtract();
    descriptor.driver.store(nullptr, std::memory_order_relaxed);
    return;
  }
}

bool Driver::start_now(Operation& operation) {
  for (;;) {
    if (const Next next = decide(operation); next != Next::call) return next == Next::finished;
    if (!begin_attempt(operation) || end_attempt(operation, make_call(operation))) return true;
  }
}

bool Driver::cancel(Descriptor& descriptor, Operation& operation) noexcept {
  const Locked lock(descriptor.lock);
  operation.cancelled.store(true, std::memory_order_relaxed);
  const auto parked = std::ranges::find(descriptor.parked, &operation);
  if (parked == descriptor.parked.end()) return false;
  *parked = nullptr;
  operation.status = Status::abandoned;
  return true;
}

Driver::Next Driver::decide(Operation& operation) noexcept {
  if (operation.cancelled.load(std::memory_order_relaxed)) {
    operation.status = Status::abandoned;
    return Next::finished;
  }
  const bool ready =
      operation.descriptor->ready[operation.direction()].load(std::memory_order_relaxed);
  return ready || (operation.eager && !operation.attempted) ? Next::call : park(operation);
}

Driver::Next Driver::park(Operation& operation) noexcept {
  Descriptor& descriptor = *operation.descriptor;
  const Direction direction = operation.direction();
  const Locked lock(descriptor.lock);
  Driver* driver = descriptor.driver.load(std::memory_order_relaxed);
  if (driver == nullptr || operation.cancelled.load(std::memory_order_relaxed)) {
    operation.status = driver == nullptr ? Status::orphaned : Status::abandoned;
    return Next::finished;
  }
  if (descriptor.ready[direction].load(std::memory_order_relaxed)) return Next::call;
  if (descriptor.irregular && !operation.attempted) return Next::call;

  // Most sockets never wait to write, and so are never watched for it.
  if (const std::errc error = driver->watch(descriptor, with(descriptor.watched, direction, true));
      error != std::errc()) {
    operation.fail(error);
    return Next::finished;
  }
  descriptor.parked[direction] = &operation;
  return Next::parked;
}

std::errc Driver::watch(Descriptor& descriptor, Interest interest) noexcept {
  if (interest == descriptor.watched) return {};
  const std::intptr_t socket = std::to_underlying(descriptor.handle.get());
  Result<void> done;
  if (interest == Interest::none) {
    poller_->remove(socket);
  } else if (descriptor.watched == Interest::none) {
    done = poller_->add(socket, token_of(descriptor), interest);
  } else {
    done = poller_->modify(socket, token_of(descriptor), interest);
  }
  if (!done) return static_cast<std::errc>(done.error().code().value());
  descriptor.watched = interest;
  return {};
}

void Driver::wait(Timeout timeout) {
  if (last_polled_ != nullptr) return;
  const std::span<const Event> events = poller_->wait(timeout);
  counters_.polls.add();
  if (events.empty()) return;

  const std::scoped_lock table_lock(table_lock_);
  // Taking a lock stalls on its cache miss, so let the misses overlap first.
  for (const Event& event : events) __builtin_prefetch(table_[slot_of(event)].descriptor, 1);
  for (const Event& event : events) dispatch(event);
  last_polled_ = ready_.back();
}

void Driver::dispatch(const Event& event) noexcept {
  Descriptor* descriptor = table_[slot_of(event)].descriptor;
  if (descriptor == nullptr || token_of(*descriptor) != event.token) return;

  const Locked lock(descriptor->lock);
  descriptor->irregular |= event.irregular;
  if (event.dropped) descriptor->watched = Interest::none;
  if (!is_edge_triggered_) {
    const bool is_unread = event.readable && descriptor->parked[inbound] == nullptr &&
                           descriptor->ready[inbound].load(std::memory_order_relaxed);
    Interest interest = descriptor->watched;
    if (is_unread) interest = with(interest, inbound, false);
    if (event.writable) interest = with(interest, outbound, false);
    (void)watch(*descriptor, interest);  // If that fails, the next event tries again.
  }
  const auto resume = [descriptor](Direction direction, Operations& queue) {
    descriptor->ready[direction].store(true, std::memory_order_relaxed);
    if (Operation* operation = std::exchange(descriptor->parked[direction], nullptr)) {
      queue.push_back(*operation);
    }
  };
  if (event.readable) resume(inbound, ready_);
  if (event.writable) resume(outbound, started_);
}

Operations Driver::collect() {
  Operations finished;
  for (Operations started = std::move(started_); Operation* operation = started.pop_front();) {
    if (expected_input(*operation) >= large_receive) {
      ready_.push_back(*operation);
    } else {
      add_to_batch(*operation, finished);
    }
  }
  std::size_t bytes = 0;
  for (std::size_t calls = 0;
       calls < ready_calls_per_batch && bytes < ready_bytes_per_batch && !ready_.empty(); ++calls) {
    Operation& operation = *ready_.pop_front();
    if (&operation == last_polled_) last_polled_ = nullptr;
    const std::size_t expected = expected_input(operation);
    if (add_to_batch(operation, finished)) bytes += expected;
  }
  flush_batch(finished);
  return finished;
}

bool Driver::add_to_batch(Operation& operation, Operations& finished) {
  const Next next = decide(operation);
  if (next == Next::parked) return false;
  if (next == Next::finished || !begin_attempt(operation)) {
    finished.push_back(operation);
    return false;
  }
  if (ring_ && ring_->can_make(operation)) {
    batch_[batch_size_++].operation = &operation;
    if (batch_size_ == batch_.size()) flush_batch(finished);
  } else {
    conclude({&operation, make_call(operation)}, finished);
  }
  return true;
}

void Driver::flush_batch(Operations& finished) {
  const std::span<Call> calls(batch_.data(), std::exchange(batch_size_, 0));
  std::size_t made = 0;
  if (calls.size() >= smallest_ring_batch) {
    made = ring_->make(calls);
    if (made < calls.size()) {
      ring_.reset();
      log(LogLevel::warning, "io_uring refused a batch; this worker makes plain calls from now on");
    }
    counters_.batches.add();
    counters_.batched_calls.add(made);
  }
  for (Call& call : calls.subspan(made)) call.result = make_call(*call.operation);
  for (const Call& call : calls) conclude(call, finished);
}

void Driver::conclude(const Call& call, Operations& finished) noexcept {
  (end_attempt(*call.operation, call.result) ? finished : started_).push_back(*call.operation);
}

Operations Driver::retire() noexcept {
  Operations orphans;
  const auto orphan = [&orphans](Operation& operation) {
    operation.status = Status::orphaned;
    orphans.push_back(operation);
  };
  while (Operation* operation = started_.pop_front()) orphan(*operation);
  while (Operation* operation = ready_.pop_front()) orphan(*operation);

  const std::scoped_lock table_lock(table_lock_);
  for (Slot& slot : table_) {
    Descriptor* descriptor = std::exchange(slot.descriptor, nullptr);
    if (descriptor == nullptr) continue;
    const Locked lock(descriptor->lock);
    descriptor->driver.store(nullptr, std::memory_order_relaxed);
    for (Operation*& parked : descriptor->parked) {
      if (parked != nullptr) orphan(*std::exchange(parked, nullptr));
    }
  }
  return orphans;
}

}  // namespace netpark::poll
