#pragma once

#include <chrono>
#include <utility>

#include <netpark/net/listener.hpp>

#include "base/rate_limit.hpp"
#include "io/endpoint.hpp"
#include "io/stream.hpp"
#include "poll/descriptor.hpp"

namespace netpark::detail {

/// What a `Listener` is a handle to. As it stands, it accepts TCP connections.
class SocketListener : public Endpoint {
 public:
  SocketListener(sys::OwnedHandle socket, const Address& address) noexcept
      : descriptor_(std::move(socket)), address_(address) {}

  [[nodiscard]] const Address& address() const noexcept final { return address_; }

 protected:
  /// Takes the socket, unless it throws `std::bad_alloc`.
  virtual Stream* new_stream(sys::Accepted& accepted);
  void release(Closing how) noexcept override;

  poll::Descriptor descriptor_;

 private:
  bool begin(Operation& operation) noexcept final;
  bool is_over(Operation& operation) noexcept final;
  bool withdraw(Operation& operation) noexcept final;
  [[nodiscard]] sys::Handle socket() const noexcept final { return descriptor_.handle.get(); }

  bool pause(AcceptOperation& accept) noexcept;
  void complain(std::errc cause) const noexcept;
  void make_conn(AcceptOperation& accept) noexcept;

  Address address_;
  sys::Accepted accepted_;  // For the first operation of the lane.
  RateLimit complaints_{std::chrono::seconds(10)};
};

}  // namespace netpark::detail
