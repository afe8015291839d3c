#pragma once

#include <cstddef>
#include <utility>

namespace netpark::detail {

/// A stack, and a function that runs on it from one `wait` to the next.
class FiberContext {
 public:
  using Body = void (*)(void* argument) noexcept;

  /// Throws `std::bad_alloc` if there is no such stack to be had.
  explicit FiberContext(std::size_t stack_size);
  FiberContext(FiberContext&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
  FiberContext& operator=(FiberContext&&) = delete;
  /// The body has returned, or never began.
  ~FiberContext();

  void set_body(Body body, void* argument) noexcept;
  /// Runs the body until it waits or returns, and says whether it returned. Every call comes from
  /// the same thread.
  bool resume() noexcept;

 private:
  class State;

  State* state_;  // At the top of the stack, in a page that is resident anyway.
};

}  // namespace netpark::detail
