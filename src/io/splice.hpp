#pragma once

// The two halves of a splice. Each is an ordinary operation of its connection's lane, so order,
// deadlines, cancellation and closing are those of a read and a write.

#include <cstddef>

#include <netpark/base/error.hpp>
#include <netpark/io/detail/endpoint_operation.hpp>

#include "io/splice_pipes.hpp"
#include "io/stream.hpp"
#include "poll/custom_attempt.hpp"

namespace netpark::detail {

/// Waits for bytes, and only then borrows a pipe and moves them into it. It gives their count.
///
/// With 0 it has taken nothing and borrowed nothing, and a plain read must come next. That settles
/// all that is out of the ordinary: bytes in the inbox, urgent data, the end, or no pipe.
class [[nodiscard]] SpliceIn final : public EndpointOperation, private poll::Attempt {
 public:
  SpliceIn(Stream& from, SplicePipes& pipes) noexcept;

  Result<std::size_t> await_resume() const;

 private:
  sys::Outcome<Progress> make(poll::Operation& self) noexcept override;

  SplicePipes& pipes_;
  bool has_peeked_ = false;
};

/// Sends the `count` bytes of the borrowed pipe, and gives it back.
class [[nodiscard]] SpliceOut final : public EndpointOperation, private poll::Attempt {
 public:
  SpliceOut(Stream& to, SplicePipes& pipes, std::size_t count) noexcept;

  Result<void> await_resume() const { return io_outcome(); }

 private:
  sys::Outcome<Progress> make(poll::Operation& self) noexcept override;

  SplicePipes& pipes_;
};

}  // namespace netpark::detail
