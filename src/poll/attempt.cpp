#include "poll/attempt.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "poll/custom_attempt.hpp"
#include "poll/descriptor.hpp"
#include "poll/file_call.hpp"

namespace netpark::poll {
namespace {

using Kind = Operation::Kind;
using Status = Operation::Status;

void set_ready(const Operation& operation, bool ready) noexcept {
  // Entering the kernel orders the clearing of the flag before the call's look at the socket.
  operation.descriptor->ready[operation.direction()].store(ready, std::memory_order_relaxed);
}

template <class Slice>
std::size_t total_size(std::span<Slice> slices) noexcept {
  std::size_t total = 0;
  for (const Slice& slice : slices.first(std::min(slices.size(), sys::most_slices))) {
    total += slice.size();
  }
  return total;
}

void finish_receive(Operation& operation, std::size_t count) noexcept {
  const bool pooled = operation.kind == Kind::receive_pooled;
  const bool filled = count == (pooled ? operation.buffer.size() : bytes_at_stake(operation));
  // A short read has drained the socket, so the next can wait without a call that says so.
  if (filled || count == 0 || operation.kind == Kind::peek) set_ready(operation, true);
  operation.status = count == 0 ? Status::end_of_stream : Status::succeeded;
  operation.transferred = count;
  if (!pooled) return;

  operation.descriptor->read_size.record(count, filled);
  try {
    operation.buffer.shrink_to(count);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it keeps its larger block.
  }
}

}  // namespace

bool begin_attempt(Operation& operation) noexcept {
  if (operation.kind == Kind::receive_pooled) {
    try {
      operation.buffer = Buffer::filling_block(operation.descriptor->read_size.bytes());
    } catch (const std::bad_alloc&) {
      operation.fail(std::errc::not_enough_memory);
      return false;
    }
  }
  operation.attempted = true;
  set_ready(operation, false);
  return true;
}

sys::Outcome<std::size_t> make_call(Operation& operation) {
  if (!operation.descriptor->is_socket()) return make_file_call(operation);
  const sys::Handle socket = operation.descriptor->handle.get();
  switch (operation.kind) {
    case Kind::receive:
      return sys::receive(socket, MutableBytes(operation.items<std::byte>()));
    case Kind::receive_slices:
      return sys::receive(socket, operation.items<const MutableBytes>());
    case Kind::receive_pooled:
      return sys::receive(socket, MutableBytes(operation.buffer));
    case Kind::peek:
      return sys::peek(socket);
    case Kind::send:
      return sys::send(socket, Bytes(operation.items<std::byte>()));
    case Kind::send_slices:
      return sys::send(socket, operation.items<const Bytes>());
    case Kind::accept: {
      auto accepted = sys::accept(socket);
      if (!accepted) return std::unexpected(accepted.error());
      *static_cast<sys::Accepted*>(operation.target) = std::move(*accepted);
      return 0;
    }
    case Kind::connect: {
      const auto connected = sys::connect(socket, *static_cast<const Address*>(operation.target));
      if (!connected) return std::unexpected(connected.error());
      return 0;
    }
    case Kind::custom_inbound:
    case Kind::custom_outbound: {
      const auto progress = static_cast<Attempt*>(operation.target)->make(operation);
      if (!progress) return std::unexpected(progress.error());
      return std::to_underlying(*progress);
    }
  }
  return std::unexpected(std::errc::operation_not_supported);
}

bool end_attempt(Operation& operation, sys::Outcome<std::size_t> result) noexcept {
  if (!result) {
    if (operation.kind == Kind::receive_pooled) operation.buffer = {};
    if (result.error() == std::errc::operation_would_block) return false;
    // Whatever went wrong, no new event need follow: accept's queue stays full, for one.
    set_ready(operation, true);
    return result.error() != std::errc::interrupted && operation.fail(result.error());
  }
  if (operation.kind < Kind::accept) {
    finish_receive(operation, *result);
    return true;
  }
  operation.status = Status::succeeded;
  if (operation.kind == Kind::custom_inbound || operation.kind == Kind::custom_outbound) {
    const auto progress = static_cast<Attempt::Progress>(*result);
    if (progress != Attempt::Progress::drained) set_ready(operation, true);
    return progress != Attempt::Progress::partial;
  }
  set_ready(operation, true);
  const bool is_send = operation.kind == Kind::send || operation.kind == Kind::send_slices;
  return !is_send || operation.advance(*result);
}

std::size_t bytes_at_stake(const Operation& operation) noexcept {
  switch (operation.kind) {
    case Kind::receive:
    case Kind::send:
      return operation.size;
    case Kind::receive_pooled:
      return operation.descriptor->read_size.bytes();
    case Kind::receive_slices:
      return total_size(operation.items<MutableBytes>());
    case Kind::send_slices:
      return total_size(operation.items<Bytes>());
    default:
      return 0;
  }
}

}  // namespace netpark::poll
