#pragma once

#include <netpark/base/detail/pool.hpp>
#include <netpark/io/detail/endpoint_operation.hpp>
#include <netpark/runtime/detail/timer.hpp>

#include "io/endpoint.hpp"

namespace netpark::detail {

/// It belongs to an operation rather than to the endpoint, which may outlive any runtime.
class EndpointOperation::DeadlineTimer final : public Timer, public pool::Allocated {
 public:
  /// It is told its lane, since the thread that drives `operation` may be changing its kind.
  DeadlineTimer(EndpointOperation& operation, poll::Direction lane) noexcept
      : operation_(operation), direction_(lane) {}
  ~DeadlineTimer() { disarm(); }

 private:
  void on_expiry() noexcept override {
    operation_.endpoint().enforce_deadline(direction_, &operation_);
  }

  EndpointOperation& operation_;
  poll::Direction direction_;
};

}  // namespace netpark::detail
