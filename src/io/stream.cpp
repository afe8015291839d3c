#include "io/stream.hpp"

#include <utility>

namespace netpark::detail {

using Kind = poll::Operation::Kind;
using Status = poll::Operation::Status;

Address Stream::local_address_of(sys::Handle open_socket) const noexcept {
  // Both ends of a transport that is not a socket have the same name.
  if (open_socket == sys::Handle::none) return remote_;
  return sys::local_address(open_socket).value_or(Address());
}

Address Stream::local_address() noexcept {
  Address local;
  if (if_open([&](sys::Handle socket) { local = local_address_of(socket); })) return local;
  return local_at_close_ ? local_at_close_->address : Address();
}

void Stream::close_for_handle(Closing how) noexcept {
  if_open([this](sys::Handle socket) {
    local_at_close_ = std::make_unique<KeptAddress>();
    local_at_close_->address = local_address_of(socket);
  });
  close(how);
}

bool Stream::begin(Operation& operation) noexcept {
  if (operation.direction() == poll::inbound && peeked_error_ != std::errc()) {
    return operation.fail(peeked_error_);
  }
  const bool has_size = operation.kind != Kind::receive_pooled && operation.kind != Kind::peek &&
                        operation.kind != Kind::connect;
  return (has_size && operation.size == 0) || transfer(operation);
}

bool Stream::is_over(Operation& operation) noexcept {
  if (operation.direction() == poll::outbound) {
    has_written_ = has_written_ || operation.transferred != 0;
    return true;
  }
  if (operation.status == Status::end_of_stream) has_seen_end_ = true;
  if (operation.kind != Kind::peek) return true;
  const bool may_pass = operation.error == std::errc::not_enough_memory ||
                        operation.error == std::errc::no_space_on_device ||
                        operation.error == std::errc::too_many_files_open;
  if (operation.status == Status::failed && !may_pass) peeked_error_ = operation.error;

  // A read in a `select` takes its bytes only once it has won. They are still there, since it has
  // not left the front of its lane.
  if (operation.after_peek == Kind::peek || operation.status != Status::succeeded) return true;
  if (!operation.claim()) return true;
  operation.kind = std::exchange(operation.after_peek, Kind::peek);
  operation.transferred = 0;
  return false;
}

}  // namespace netpark::detail
