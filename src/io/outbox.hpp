#pragma once

// An outbox is a write with no task. It stands in the write lane like any other, so direct writes
// and `close_write` queue behind it, and a connection with nothing to send has none.
//
// While it is the last of its lane, any task may add to it. It starts when its worker's turn ends,
// so that all that the turn wrote shares one system call, and it goes on until it is empty.

#include <algorithm>
#include <cstddef>

#include <netpark/base/detail/pool.hpp>
#include <netpark/io/detail/endpoint_operation.hpp>

#include "io/parcel.hpp"

namespace netpark::detail {

/// Its endpoint's lock guards it.
class Outbox final : public EndpointOperation, public pool::Allocated {
 public:
  explicit Outbox(Endpoint& endpoint) noexcept
      : EndpointOperation(Role::outbox, &endpoint, WaitKind::write, Kind::send) {
    keep_endpoint();
  }

  /// Null if `operation` is none, or another kind.
  static Outbox* from(QueuedWait* operation) noexcept {
    auto* write = static_cast<EndpointOperation*>(operation);
    return write != nullptr && write->role() == Role::outbox ? static_cast<Outbox*>(write)
                                                             : nullptr;
  }

  /// Drops what the last send took, and sets up the next. False once there is nothing left; it
  /// then takes no more.
  bool prepare_send() noexcept;
  [[nodiscard]] std::size_t unsent() noexcept { return contents.size() - sent_so_far(); }
  /// What counts against a broadcast's backlog: for the first of a lane, not its next buffer.
  [[nodiscard]] std::size_t burden(bool is_first) noexcept {
    const std::size_t exempt = is_first ? std::max(contents.first_buffer_size(), sent_so_far()) : 0;
    return contents.size() - exempt + contents.overhead();
  }
  [[nodiscard]] bool is_open() const noexcept { return is_open_; }

  Parcel contents;

 private:
  void finish() noexcept override { delete this; }

  bool is_open_ = true;
};

}  // namespace netpark::detail
