// Direct writes go to the transport as they are. Queued ones are added to an outbox; see there.

#include <memory>
#include <new>
#include <stdexcept>
#include <utility>

#include "io/stream.hpp"
#include "io/write_turn.hpp"
#include "sys/shortage.hpp"

namespace netpark::detail {
namespace {

using Kind = poll::Operation::Kind;
using Role = EndpointOperation::Role;
using Status = poll::Operation::Status;

}  // namespace

Stream::Queued Stream::check_writable_locked() const noexcept {
  if (!is_open_locked()) return {.refusal = Errc::closed};
  if (write_error_) return {.error = write_error_.get()};
  if (!is_writing_locked()) return {.error = std::errc::broken_pipe};
  return {};
}

std::size_t Stream::backlog_locked() noexcept {
  const WaitQueue& lane = lane_locked(poll::outbound);
  std::size_t backlog = 0;
  for (QueuedWait* write = lane.front(); write != nullptr; write = lane.after(*write)) {
    if (Outbox* outbox = Outbox::from(write)) backlog += outbox->unsent();
  }
  return backlog;
}

bool Stream::is_full_locked(std::size_t limit) noexcept {
  // Any number of writes may be waiting for room. A newcomer goes behind them, without a count.
  const auto* last = static_cast<Operation*>(lane_locked(poll::outbound).back());
  if (last == nullptr) return false;
  if (last->role() == Role::queued_write && limit <= outbox_limit) return true;
  const std::size_t backlog = backlog_locked();
  return backlog != 0 && backlog >= limit;
}

std::size_t Stream::queued_bytes() noexcept {
  const Locked lock(lock_);
  return backlog_locked();
}

std::size_t Stream::bytes_ahead_of(const QueuedWrite& write) noexcept {
  const Locked lock(lock_);
  const WaitQueue& lane = lane_locked(poll::outbound);
  std::size_t ahead = 0;
  for (QueuedWait* next = lane.front(); next != nullptr; next = lane.after(*next)) {
    if (next == &write) return ahead;
    if (Outbox* outbox = Outbox::from(next)) {
      ahead += outbox->unsent();
    } else if (const auto* other = static_cast<Operation*>(next);
               other->role() == Role::queued_write) {
      ahead += other->size;
    }
  }
  return 0;
}

/// Returns the outbox if it is new and the first of its lane, so that nobody else will start it.
template <class Fill>
Outbox* Stream::fill_outbox_locked(Fill fill) {
  WaitQueue& lane = lane_locked(poll::outbound);
  if (Outbox* last = Outbox::from(lane.back()); last != nullptr && last->is_open()) {
    fill(last->contents);
    return nullptr;
  }
  auto outbox = std::make_unique<Outbox>(*this);
  fill(outbox->contents);
  lane.push_back(*outbox);
  Outbox* const added = outbox.release();
  return lane.front() == added ? added : nullptr;
}

template <class Fill>
Stream::Queued Stream::enqueue_with(std::size_t limit, Fill fill) noexcept {
  Outbox* to_start = nullptr;
  try {
    const Locked lock(lock_);
    if (const Errc refusal = refusal_locked(poll::outbound); refusal != Errc()) return {refusal};
    if (const Queued writable = check_writable_locked(); !writable) return writable;
    if (is_full_locked(limit)) return {.refusal = Errc::outbox_full};
    to_start = fill_outbox_locked(fill);
  } catch (const std::bad_alloc&) {
    return {.error = std::errc::not_enough_memory};
  }
  if (to_start != nullptr) restart(*to_start);
  return {};
}

Stream::Queued Stream::enqueue(const Message& message, std::size_t limit) noexcept {
  if (message.size() <= largest_copy_under_lock) {
    return enqueue_with(limit, [&message](Parcel& contents) {
      if (message.size() != 0) contents.append(message);
    });
  }
  try {
    Parcel parcel(message, {});
    return enqueue(parcel, limit);
  } catch (const std::length_error&) {
    return {.refusal = Errc::frame_too_large};
  } catch (const std::bad_alloc&) {
    return {.error = std::errc::not_enough_memory};
  }
}

Stream::Queued Stream::enqueue(Parcel& parcel, std::size_t limit) noexcept {
  return enqueue_with(limit, [&parcel](Parcel& contents) { contents.append(std::move(parcel)); });
}

Stream::Queued Stream::enqueue_urgently(const Message& message, bool is_last) noexcept {
  Outbox* to_start = nullptr;
  try {
    const Locked lock(lock_);
    if (const Queued writable = check_writable_locked(); !writable) return writable;
    to_start = fill_outbox_locked([&message](Parcel& contents) { contents.append(message); });
    if (is_last) seal_locked();
  } catch (const std::bad_alloc&) {
    return {.error = std::errc::not_enough_memory};
  }
  if (to_start != nullptr) restart(*to_start);
  return {};
}

Stream::Shared Stream::share(const Buffer& message, Parcel::Source source, std::size_t limit,
                             Overflow overflow) noexcept {
  const Locked lock(lock_);
  Shared shared{.queued = check_writable_locked()};
  if (!shared.queued) return shared;

  const WaitQueue& lane = lane_locked(poll::outbound);
  std::size_t waiting = 0;
  for (QueuedWait* write = lane.front(); write != nullptr; write = lane.after(*write)) {
    if (Outbox* outbox = Outbox::from(write)) waiting += outbox->burden(write == lane.front());
  }
  if (waiting > limit) [[unlikely]] {
    if (overflow == Overflow::refuse) return {{.refusal = Errc::outbox_full}};
    std::size_t excess = overflow == Overflow::drop_all ? SIZE_MAX : waiting - limit;
    for (QueuedWait* write = lane.front(); write != nullptr; write = lane.after(*write)) {
      if (Outbox* outbox = Outbox::from(write))
        shared.dropped += outbox->contents.take_back(source, excess);
    }
  }
  try {
    shared.to_start = fill_outbox_locked([&](Parcel& contents) {
      contents.share(message, overflow == Overflow::refuse ? nullptr : source);
    });
  } catch (const std::bad_alloc&) {
    shared.queued.refusal = Errc::outbox_full;
  }
  return shared;
}

// Writes that found the outbox full wait in the lane. The first of them makes a new outbox, behind
// itself, and takes along as many of the next as fit.
bool Stream::admit(QueuedWrite& write) noexcept {
  Completions admitted;
  try {
    auto outbox = std::make_unique<Outbox>(*this);
    const Locked lock(lock_);
    if (write.cancelled.load(std::memory_order_relaxed)) {
      write.status = Status::abandoned;
      return true;
    }
    WaitQueue& lane = lane_locked(poll::outbound);
    outbox->contents.append(std::move(*write.parcel_));
    while (auto* next = static_cast<Operation*>(lane.after(write))) {
      if (next->role() != Role::queued_write || outbox->contents.size() >= outbox_limit) break;
      outbox->contents.append(std::move(*static_cast<QueuedWrite*>(next)->parcel_));
      admitted.take(lane, *next);
    }
    lane.remove(write);
    lane.push_front(*outbox.release());
    lane.push_front(write);
  } catch (const std::bad_alloc&) {
    return write.fail(std::errc::not_enough_memory);
  }
  admitted.complete_all();
  return true;
}

bool Stream::begin_write(Operation& write) noexcept {
  if (write_error_) return write.fail(write_error_.get());
  const Role role = write.role();
  if (role == Role::queued_write) return admit(static_cast<QueuedWrite&>(write));
  const bool is_empty =
      write.size == 0 && (write.kind == Kind::send || write.kind == Kind::send_slices);
  if (!is_empty) return transfer(write);
  // An outbox's first send is an empty one, which ends with the worker's turn.
  if (role == Role::outbox) return !write.defer();
  auto* const request = dynamic_cast<WriteTurn::Request*>(&write);
  if (request == nullptr) return flush(write);
  request->grant();
  return true;
}

void Stream::note_cut_write() noexcept {
  const Locked lock(lock_);
  if (!is_open_locked()) write_error_.set(std::errc::broken_pipe);
}

bool Stream::is_write_over(Operation& write) noexcept {
  has_written_ = has_written_ || write.transferred != 0;
  Outbox* outbox = Outbox::from(&write);
  if (outbox == nullptr) {
    if (write.status == Status::abandoned && write.transferred != 0) note_cut_write();
    return true;
  }
  if (write.status == Status::failed) [[unlikely]]
    note_failed_outbox(write.error);
  const Locked lock(lock_);
  return !outbox->prepare_send();
}

// After a shortage the connection lives on, without bytes that a write has accepted. The peer might
// wait for them, and this end for its answer, for ever.
void Stream::note_failed_outbox(std::errc error) noexcept {
  {
    const Locked lock(lock_);
    write_error_.set(error);
  }
  if (sys::is_shortage(error)) close(Closing::by_reset);
}

std::error_code Stream::explain_close() noexcept {
  const Locked lock(lock_);
  if (sys::is_shortage(write_error_.get())) return std::make_error_code(write_error_.get());
  return Errc::closed;
}

}  // namespace netpark::detail
