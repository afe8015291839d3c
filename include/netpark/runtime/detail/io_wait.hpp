#pragma once

#include <utility>

#include <netpark/poll/detail/operation.hpp>
#include <netpark/runtime/detail/wait.hpp>

namespace netpark::detail {

/// A wait for a driver's operation. Every operation that a worker's driver sees is one.
class IoWait : public Wait, public poll::Operation {
 public:
  /// Hands the operation to a driver. True if it has finished; otherwise `on_io_finished` follows.
  bool start_io() noexcept;
  /// Passes on an operation that a driver has returned.
  static void deliver(poll::Operation& operation) noexcept;

 protected:
  IoWait(WaitKind waiting, poll::Operation operation) noexcept
      : Wait(waiting), poll::Operation(std::move(operation)) {}
  IoWait(IoWait&&) noexcept = default;
  ~IoWait() = default;

 private:
  virtual void on_io_finished() noexcept = 0;
};

}  // namespace netpark::detail
