#pragma once

#include <system_error>

#include <netpark/base/address.hpp>

#include "io/endpoint.hpp"

namespace netpark::detail {

/// What a `Conn` is a handle to. A transport moves its bytes.
class Stream : public Endpoint {
 public:
  [[nodiscard]] const Address& address() const noexcept final { return remote_; }
  [[nodiscard]] const Address& local_address() const noexcept { return local_; }
  /// Only before any other thread has a handle.
  void set_local_address(const Address& local) noexcept { local_ = local; }

 protected:
  Stream(const Address& local, const Address& remote) noexcept : local_(local), remote_(remote) {}

  /// `begin`, for an operation that has something to move.
  virtual bool transfer(Operation& operation) noexcept = 0;

  /// For `release`.
  [[nodiscard]] bool has_written() const noexcept { return has_written_; }
  [[nodiscard]] bool has_seen_end() const noexcept { return has_seen_end_; }

 private:
  bool begin(Operation& operation) noexcept final;
  bool is_over(Operation& operation) noexcept final;

  Address local_;
  Address remote_;
  // Each is for the first operation of one lane.
  std::errc peeked_error_{};  // The system reports an error once, even to a peek.
  bool has_seen_end_ = false;
  bool has_written_ = false;
};

}  // namespace netpark::detail
