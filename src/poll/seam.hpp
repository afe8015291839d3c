#pragma once

// The platform seam: attach a descriptor, start an operation, cancel it, wait, collect what has
// finished, wake, detach. Each worker has one driver, which knows nothing of tasks.

#include <concepts>
#include <string>
#include <string_view>

#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/poll/detail/operation.hpp>
#include <netpark/poll/poller.hpp>

#include "base/counter.hpp"

namespace netpark::poll {

using Timeout = Poller::Timeout;
using Operations = detail::Queue<Operation>;

struct DriverCounters {
  detail::Counter descriptors;
  detail::Counter polls;
  detail::Counter batches;
  detail::Counter batched_calls;
};

/// What any thread may ask of a driver.
template <class Driver>
concept ServesAnyThread = requires(Driver driver, Descriptor& descriptor, Operation& operation) {
  { driver.name() } -> std::convertible_to<std::string>;
  { driver.counters() } -> std::same_as<const DriverCounters&>;

  // Makes this the driver that hears of the descriptor's events, unless it has one.
  driver.attach(descriptor);
  // The descriptor has no operation.
  Driver::detach(descriptor);

  // Starts an operation with a plain call. True if it has finished; otherwise its descriptor's
  // driver will collect it.
  { Driver::start_now(operation) } -> std::same_as<bool>;
  // True if this finished the operation, as `abandoned`. Otherwise it is in the middle of a call,
  // or yet to start, and will finish without waiting again.
  { Driver::cancel(descriptor, operation) } -> std::same_as<bool>;

  // Ends the current `wait`, or else the next.
  driver.wake();
};

/// What the one thread that holds a driver may ask of it.
template <class Driver>
concept ServesItsHolder = requires(Driver driver, Operation& operation, Timeout timeout) {
  // Starts an operation as part of the next batch. Its descriptor may be another driver's.
  driver.start(operation);
  // Whether `collect` has calls to make.
  { driver.has_work() } -> std::same_as<bool>;
  // Takes in the kernel's events. It may return early.
  driver.wait(timeout);
  // Makes a bounded batch of calls, and returns the operations that finished.
  { driver.collect() } -> std::same_as<Operations>;
  // Detaches every descriptor, and returns every unfinished operation as `orphaned`.
  { driver.retire() } -> std::same_as<Operations>;
};

}  // namespace netpark::poll
