#pragma once

#include <memory>
#include <system_error>

#include <netpark/base/address.hpp>

#include "io/endpoint.hpp"

namespace netpark::detail {

/// What a `Conn` is a handle to. A transport moves its bytes.
class Stream : public Endpoint {
 public:
  [[nodiscard]] const Address& address() const noexcept final { return remote_; }
  /// It is asked of the socket, which spares every connection the room for it.
  [[nodiscard]] Address local_address() noexcept;
  /// `close`, for a handle that may still be asked for the local address afterwards.
  void close_for_handle(Closing how) noexcept;

 protected:
  explicit Stream(const Address& remote) noexcept : remote_(remote) {}

  /// `begin`, for an operation that has something to move.
  virtual bool transfer(Operation& operation) noexcept = 0;

  /// For `release`.
  [[nodiscard]] bool has_written() const noexcept { return has_written_; }
  [[nodiscard]] bool has_seen_end() const noexcept { return has_seen_end_; }

 private:
  struct KeptAddress : pool::Allocated {
    Address address;
  };

  [[nodiscard]] Address local_address_of(sys::Handle open_socket) const noexcept;
  bool begin(Operation& operation) noexcept final;
  bool is_over(Operation& operation) noexcept final;

  Address remote_;
  std::unique_ptr<KeptAddress> local_at_close_;
  // Each is for the first operation of one lane.
  std::errc peeked_error_{};  // The system reports an error once, even to a peek.
  bool has_seen_end_ = false;
  bool has_written_ = false;
};

}  // namespace netpark::detail
