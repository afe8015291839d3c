#pragma once

#include <cstddef>
#include <source_location>
#include <utility>

#include <netpark/fiber/detail/context.hpp>
#include <netpark/fiber/detail/driver.hpp>
#include <netpark/runtime/wait.hpp>

namespace netpark {

struct FiberOptions {
  /// Rounded up to a power of two, and to 16 KiB. A stack costs the pages that have been touched,
  /// and 2 bytes of page table for each KiB. Overflowing it is a segmentation fault.
  std::size_t stack_size = std::size_t{128} * 1024;
};

/// As `go`, but `callable(arguments...)` is a plain function. It gets a stack of its own, so it may
/// call `wait` at any depth, and it stays on one thread. Gives a `Job` of what it returns.
/// Throws `std::bad_alloc` if there is no stack for it.
template <class Callable, class... Arguments>
  requires detail::TaskFunction<Callable, Arguments...>
auto go_fiber(const FiberOptions& options, Callable&& callable, Arguments&&... arguments) {
  return detail::start_fiber(
      detail::drive_fiber(detail::FiberContext(options.stack_size),
                          std::forward<Callable>(callable), std::forward<Arguments>(arguments)...),
      {});
}

template <class Callable, class Argument, class... Arguments>
  requires detail::TaskFunction<Callable, Argument, Arguments...>
auto go_fiber(Callable&& callable, Argument&& argument, Arguments&&... arguments) {
  return netpark::go_fiber(FiberOptions(), std::forward<Callable>(callable),
                           std::forward<Argument>(argument), std::forward<Arguments>(arguments)...);
}

template <detail::TaskFunction Callable>
auto go_fiber(Callable&& callable, std::source_location site = std::source_location::current()) {
  return detail::start_fiber(detail::drive_fiber(detail::FiberContext(FiberOptions().stack_size),
                                                 std::forward<Callable>(callable)),
                             site);
}

/// A `Task` that runs `callable(arguments...)` on a fiber, and passes its cancellation on to it.
/// Await it, or give it to `run`, `Runtime::go`, `Group::go` or `with_timeout`.
template <class Callable, class... Arguments>
  requires detail::TaskFunction<Callable, Arguments...>
auto fiber(const FiberOptions& options, Callable&& callable, Arguments&&... arguments) {
  return detail::await_fiber(options.stack_size, std::forward<Callable>(callable),
                             std::forward<Arguments>(arguments)...);
}

template <class Callable, class... Arguments>
  requires detail::TaskFunction<Callable, Arguments...>
auto fiber(Callable&& callable, Arguments&&... arguments) {
  return netpark::fiber(FiberOptions(), std::forward<Callable>(callable),
                        std::forward<Arguments>(arguments)...);
}

}  // namespace netpark
