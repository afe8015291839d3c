#include "net/socket_listener.hpp"

#include <exception>
#include <new>

#include <netpark/base/log.hpp>
#include <netpark/runtime/job.hpp>

#include "net/socket_stream.hpp"
#include "poll/driver.hpp"

namespace netpark::detail {
namespace {

using Status = poll::Operation::Status;

/// No event says that descriptors or memory are to be had again.
constexpr std::chrono::milliseconds pause_after_error{20};

}  // namespace

Stream* SocketListener::new_stream(sys::Accepted& accepted) {
  return new SocketStream(std::move(accepted.socket), accepted.remote);
}

bool SocketListener::begin(Operation& operation) noexcept {
  auto& accept = static_cast<AcceptOperation&>(operation);
  accept.status = Status::succeeded;
  if (std::exchange(accept.must_pause_, false)) return pause(accept);
  if (accepted_.socket.get() != sys::Handle::none) return true;
  accept.descriptor = &descriptor_;
  accept.target = &accepted_;
  return accept.start_io();
}

bool SocketListener::pause(AcceptOperation& accept) noexcept {
  const Locked lock(lock_);
  if (accept.cancelled.load(std::memory_order_relaxed)) {
    accept.status = Status::abandoned;
    return true;
  }
  accept.arm(accept.task(), Clock::now() + pause_after_error);
  return false;
}

bool SocketListener::is_over(Operation& operation) noexcept {
  auto& accept = static_cast<AcceptOperation&>(operation);
  // One that has lost its `select` leaves the connection for the next.
  if (accept.status == Status::succeeded && accept.claim()) make_conn(accept);
  if (accept.status != Status::failed) return true;
  if (complaints_.allow()) complain(accept.error);
  accept.must_pause_ = true;
  return false;
}

/// From a task, since a lock is held here, and the sink may do anything.
void SocketListener::complain(std::errc cause) const noexcept {
  try {
    go([error = Error(std::make_error_code(cause), "accept", address_)] {
      log(LogLevel::warning, error.message() + "; waiting for that to pass");
    });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next complaint may work.
  }
}

void SocketListener::make_conn(AcceptOperation& accept) noexcept {
  try {
    accept.conn_ = Conn(EndpointHandle(new_stream(accepted_)));
  } catch (const std::bad_alloc&) {
    accept.fail(std::errc::not_enough_memory);
  }
}

bool SocketListener::withdraw(Operation& operation) noexcept {
  if (poll::Driver::cancel(descriptor_, operation)) return true;
  if (!static_cast<AcceptOperation&>(operation).try_disarm()) return false;
  operation.status = Status::abandoned;
  return true;
}

void SocketListener::release(Closing /*how*/) noexcept {
  poll::take_handle(descriptor_);
  accepted_.socket = sys::OwnedHandle();
}

}  // namespace netpark::detail
