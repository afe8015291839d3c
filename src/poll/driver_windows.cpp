#include "poll/driver_windows.hpp"

#include <array>
#include <mutex>
#include <optional>
#include <utility>

#include "poll/attempt.hpp"
#include "poll/back_ends.hpp"
#include "poll/completion_port_windows.hpp"
#include "poll/requests_windows.hpp"

namespace netpark::poll {
namespace {

using detail::Locked;
using Status = Operation::Status;

sys::Outcome<std::size_t> take_outcome_or_call(Operation& operation) {
  Descriptor& descriptor = *operation.descriptor;
  {
    const Locked lock(descriptor.lock);
    if (const auto outcome = descriptor.requests->take_outcome(operation)) return *outcome;
  }
  return make_call(operation);
}

}  // namespace

Driver::Driver(std::string_view poller, bool /*use_ring*/)
    : port_(std::make_unique<CompletionPort>()) {
  choose(poller, std::array{std::string_view(name_)});
}

Driver::~Driver() { retire(); }

void Driver::wake() noexcept { port_->wake(); }

void Driver::attach(Descriptor& descriptor) {
  const std::scoped_lock list_lock(list_lock_);
  const Locked lock(descriptor.lock);
  if (descriptor.driver.load(std::memory_order_relaxed) != nullptr) return;
  if (descriptor.requests == nullptr) descriptor.requests = new Requests(descriptor);
  descriptor.requests->report_to(*port_);
  list_.push_back(*descriptor.requests);
  descriptor.driver.store(this, std::memory_order_relaxed);
  counters_.descriptors.add();
}

void Driver::detach(Descriptor& descriptor) noexcept {
  std::unique_ptr<Requests> unused;
  // The descriptor's lock comes first, against the rule, since only it keeps the driver alive.
  for (detail::Backoff backoff;; backoff.pause()) {
    const Locked lock(descriptor.lock);
    Requests* requests = descriptor.requests;
    if (requests == nullptr) return;
    Driver* driver = descriptor.driver.load(std::memory_order_relaxed);
    if (driver != nullptr && !driver->list_lock_.try_lock()) continue;

    requests->let_go();
    descriptor.requests = nullptr;
    descriptor.driver.store(nullptr, std::memory_order_relaxed);
    if (!requests->any_in_flight()) unused.reset(requests);
    if (driver == nullptr) return;
    if (unused) driver->list_.remove(*requests);
    driver->counters_.descriptors.subtract();
    driver->list_lock_.unlock();
    return;
  }
}

bool Driver::start_now(Operation& operation) {
  Next next = Next::call;
  while (next == Next::call) next = step(operation);
  return next == Next::finished;
}

bool Driver::cancel(Descriptor& descriptor, Operation& operation) noexcept {
  const Locked lock(descriptor.lock);
  operation.cancelled.store(true, std::memory_order_relaxed);
  for (const Direction direction : {inbound, outbound}) {
    if (descriptor.parked[direction] != &operation) continue;
    descriptor.parked[direction] = nullptr;
    descriptor.requests->cancel(direction);
    operation.status = Status::abandoned;
    return true;
  }
  return false;
}

/// Parks the operation, or makes one call for it.
Driver::Next Driver::step(Operation& operation) {
  if (const Next next = park(operation); next != Next::call) return next;
  const bool has_finished =
      !begin_attempt(operation) || end_attempt(operation, take_outcome_or_call(operation));
  return has_finished ? Next::finished : Next::call;
}

Driver::Next Driver::park(Operation& operation) noexcept {
  Descriptor& descriptor = *operation.descriptor;
  const Direction direction = operation.direction();
  const Locked lock(descriptor.lock);
  const Driver* driver = descriptor.driver.load(std::memory_order_relaxed);
  const bool is_cancelled = operation.cancelled.load(std::memory_order_relaxed);
  if (is_cancelled || driver == nullptr) {
    operation.status = is_cancelled ? Status::abandoned : Status::orphaned;
    return Next::finished;
  }
  // AcceptEx may answer later even if a connection is queued, which is too late for a `select`.
  // And Winsock tells of room only after it has refused a send.
  const bool calls_first =
      operation.eager || operation.kind == Operation::Kind::accept || direction == outbound;
  if (calls_first && !operation.attempted) return Next::call;

  const auto is_ready = [&] { return descriptor.ready[direction].load(std::memory_order_relaxed); };
  if (!is_ready() && !driver->retiring_.load(std::memory_order_relaxed)) {
    descriptor.requests->make(operation);
  }
  if (is_ready()) return Next::call;
  descriptor.parked[direction] = &operation;
  return Next::parked;
}

void Driver::wait(Timeout timeout) {
  const std::span<OVERLAPPED* const> packets = port_->wait(timeout);
  counters_.polls.add();
  if (packets.empty()) return;
  const std::scoped_lock list_lock(list_lock_);
  for (OVERLAPPED* packet : packets) dispatch(*static_cast<Request*>(packet));
}

void Driver::dispatch(Request& request) noexcept {
  Requests& requests = *request.owner;
  Descriptor* descriptor = requests.descriptor();
  if (descriptor == nullptr) {
    requests.conclude(request);
    if (requests.any_in_flight()) return;
    list_.remove(requests);
    delete &requests;
    return;
  }
  const Locked lock(descriptor->lock);
  requests.conclude(request);
  if (Operation* operation = std::exchange(descriptor->parked[request.direction], nullptr)) {
    started_.push_back(*operation);
  }
}

Operations Driver::collect() {
  Operations finished;
  for (Operations batch = std::move(started_); Operation* operation = batch.pop_front();) {
    const Next next = step(*operation);
    if (next != Next::parked) (next == Next::finished ? finished : started_).push_back(*operation);
  }
  return finished;
}

Operations Driver::retire() noexcept {
  retiring_.store(true, std::memory_order_relaxed);
  std::unique_lock list_lock(list_lock_);
  for (Requests* each = list_.front(); each != nullptr; each = list_.after(*each)) {
    if (each->descriptor() == nullptr) continue;
    const Locked lock(each->descriptor()->lock);
    for (const Direction direction : {inbound, outbound}) each->cancel(direction);
  }

  while (Requests* requests = list_.front()) {
    if (requests->any_in_flight()) {
      list_lock.unlock();
      wait(std::nullopt);  // Only this thread takes packets, so that one is still to come.
      list_lock.lock();
      continue;
    }
    list_.remove(*requests);
    Descriptor& descriptor = *requests->descriptor();
    const Locked lock(descriptor.lock);
    descriptor.driver.store(nullptr, std::memory_order_relaxed);
    for (Operation*& parked : descriptor.parked) {
      if (parked != nullptr) started_.push_back(*std::exchange(parked, nullptr));
    }
  }
  for (Operation* each = started_.front(); each != nullptr; each = each->next_in_queue) {
    each->status = Status::orphaned;
  }
  return std::move(started_);
}

}  // namespace netpark::poll
