#pragma once

#include <cstdint>

#include <netpark/poll/detail/operation.hpp>

#include "sys/socket.hpp"

namespace netpark::poll {

/// The calls of a `custom_inbound` or `custom_outbound` operation. The driver does the waiting.
/// An inbound one that may move many bytes puts their number in `size`, which bounds a batch.
class Attempt {
 public:
  enum class Progress : std::uint8_t {
    partial,   ///< Try again soon.
    finished,  ///< The operation has succeeded.
    drained,   ///< It has, and the next in its direction is sure to have to wait for an event.
  };

  /// Makes a bounded number of calls, none of which blocks. After `operation_would_block` it is
  /// tried again once the descriptor is ready. Any other error but `interrupted` fails the
  /// operation.
  virtual sys::Outcome<Progress> make(Operation& operation) noexcept = 0;

 protected:
  ~Attempt() = default;
};

/// Whether the driver would try again after this error, rather than fail the operation.
inline bool says_to_try_again(std::errc cause) noexcept {
  return cause == std::errc::operation_would_block || cause == std::errc::interrupted;
}

}  // namespace netpark::poll
