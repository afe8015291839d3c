#pragma once

#include <cstddef>

#include <netpark/poll/detail/operation.hpp>
#include <netpark/runtime/detail/wait_queue.hpp>

namespace netpark::detail {

/// A wait for a driver's operation. Every operation that a worker's driver sees is one.
class IoWait : public QueuedWait, public poll::Operation {
 public:
  /// Hands the operation to a driver. True if it has finished; otherwise `on_io_finished` follows.
  bool start_io() noexcept;
  /// Passes on an operation that a driver has returned.
  static void deliver(poll::Operation& operation) noexcept;

 protected:
  IoWait(WaitKind waiting, Kind what, const void* where, std::size_t count) noexcept
      : QueuedWait(waiting), poll::Operation(what, where, count) {}
  IoWait(IoWait&&) noexcept = default;
  ~IoWait() = default;

 private:
  virtual void on_io_finished() noexcept = 0;
};

}  // namespace netpark::detail
