#pragma once

#include <cstddef>
#include <cstdint>
#include <system_error>
#include <utility>

#include <netpark/base/error.hpp>
#include <netpark/poll/detail/operation.hpp>
#include <netpark/runtime/detail/io_wait.hpp>

namespace netpark::detail {

class Endpoint;

/// A counted handle to a connection or a listener. The last one closes it.
class EndpointHandle {
 public:
  EndpointHandle() = default;
  /// Takes over the count that a new endpoint starts with.
  explicit EndpointHandle(Endpoint* endpoint) noexcept : endpoint_(endpoint) {}
  EndpointHandle(const EndpointHandle& other) noexcept;
  EndpointHandle(EndpointHandle&& other) noexcept
      : endpoint_(std::exchange(other.endpoint_, nullptr)) {}
  EndpointHandle& operator=(EndpointHandle other) noexcept {
    std::swap(endpoint_, other.endpoint_);
    return *this;
  }
  ~EndpointHandle() {
    if (endpoint_ != nullptr) release();
  }

  [[nodiscard]] Endpoint* get() const noexcept { return endpoint_; }
  friend bool operator==(const EndpointHandle&, const EndpointHandle&) = default;

 private:
  void release() noexcept;

  Endpoint* endpoint_ = nullptr;
};

/// A read, write, accept or connect. It keeps its endpoint's memory alive, but not open.
class EndpointOperation : public IoWait {
 public:
  enum class Role : std::uint8_t {
    direct,  ///< It goes to the transport as it is.
    frame_read,
    queued_write,
    outbox,
    farewell,  ///< It waits for the outbox of a closed endpoint.
  };

  bool start() noexcept override;
  void cancel(Errc reason) noexcept final;

  [[nodiscard]] Role role() const noexcept { return static_cast<Role>(role_); }
  [[nodiscard]] Endpoint& endpoint() const noexcept { return *endpoint_; }

 protected:
  /// With no endpoint, it fails with `closed`.
  EndpointOperation(Endpoint* endpoint, WaitKind waiting, Kind what, const void* where = nullptr,
                    std::size_t count = 0) noexcept;
  /// It borrows the endpoint from the handle that made it until `keep_endpoint`, or until it moves
  /// or starts. One that finishes before that has cost no atomic instruction.
  EndpointOperation(Role role, Endpoint* endpoint, WaitKind waiting, Kind what,
                    const void* where = nullptr, std::size_t count = 0) noexcept
      : IoWait(waiting, what, where, count), endpoint_(endpoint) {
    role_ = std::to_underlying(role);
  }
  EndpointOperation(EndpointOperation&& other) noexcept;
  ~EndpointOperation() {
    if (keeps_endpoint_) let_go();
  }

  void keep_endpoint() noexcept;

  [[nodiscard]] bool has_endpoint() const noexcept { return endpoint_ != nullptr; }
  [[nodiscard]] bool succeeded() const noexcept {
    return !interrupted() && status == Status::succeeded;
  }
  [[nodiscard]] std::unexpected<Error> failure() const;
  [[nodiscard]] std::unexpected<Error> failure(std::error_code cause) const;
  [[nodiscard]] Result<void> io_outcome() const { return succeeded() ? Result<void>() : failure(); }

 private:
  friend class Endpoint;
  class DeadlineTimer;

  void let_go() noexcept;
  void on_io_finished() noexcept final;
  /// It has left its lane, after `submit` said that it would. One with no task overrides this.
  virtual void finish() noexcept { complete(); }

  Endpoint* endpoint_;
  DeadlineTimer* timer_ = nullptr;  // Only an operation that meets a deadline has one.
};

}  // namespace netpark::detail
