#pragma once

#include <utility>

#include <netpark/base/address.hpp>

#include "io/stream.hpp"
#include "poll/driver.hpp"

namespace netpark::detail {

/// A stream whose operations go to a worker's driver.
class DescriptorStream : public Stream {
 protected:
  DescriptorStream(sys::OwnedHandle handle, const Address& remote) noexcept
      : Stream(remote), descriptor_(std::move(handle)) {}

  bool transfer(Operation& operation) noexcept override {
    operation.descriptor = &descriptor_;
    return operation.start_io();
  }
  bool withdraw(Operation& operation) noexcept final {
    return poll::Driver::cancel(descriptor_, operation);
  }
  [[nodiscard]] sys::Handle socket() const noexcept final { return descriptor_.handle.get(); }

  poll::Descriptor descriptor_;
};

}  // namespace netpark::detail
