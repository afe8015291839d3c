#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/base/detail/spin_lock.hpp>
#include <netpark/poll/detail/operation.hpp>
#include <netpark/poll/poller.hpp>

#include "base/counter.hpp"
#include "poll/descriptor.hpp"
#include "poll/ring.hpp"

namespace netpark::poll {

using Timeout = Poller::Timeout;
using Operations = detail::Queue<Operation>;

/// The platform seam: attach a descriptor, start an operation, cancel it, wait, collect what has
/// finished, wake, detach. Each worker has one. It knows nothing of tasks.
///
/// This is the driver for kernels that report readiness: it tries the call, parks the operation
/// on its descriptor if that would block, and tries again on the next event.
///
/// An edge-triggered poller keeps watching a socket for all that it was ever asked. A
/// level-triggered one would then spin, so it watches for writing only while a writer waits, and
/// stops watching for reading when an event finds the last one unused.
class Driver {
 public:
  struct Counters {
    detail::Counter descriptors;
    detail::Counter polls;
    detail::Counter batches;
    detail::Counter batched_calls;
  };

  /// Throws as `Poller::open` does.
  Driver(std::string_view poller, bool use_ring);

  // For any thread.

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] const Counters& counters() const noexcept { return counters_; }

  /// Makes this the driver that hears of the descriptor's events, unless it has one.
  void attach(Descriptor& descriptor);
  /// The descriptor has no operation.
  static void detach(Descriptor& descriptor) noexcept;

  /// Starts an operation with a plain call. True if it has finished; otherwise its descriptor's
  /// driver will collect it.
  static bool start_now(Operation& operation);
  /// True if this finished the operation, as `abandoned`. Otherwise it is in the middle of a call,
  /// or yet to start, and will finish without waiting again.
  static bool cancel(Descriptor& descriptor, Operation& operation) noexcept;

  /// Ends the current `wait`, or else the next.
  void wake() noexcept { poller_->wake(); }

  // For the one thread that holds the driver.

  /// Starts an operation as part of the next batch. Its descriptor may be another driver's.
  void start(Operation& operation) noexcept { started_.push_back(operation); }
  /// Whether `collect` has calls to make.
  [[nodiscard]] bool has_work() const noexcept { return !started_.empty() || !ready_.empty(); }
  /// Takes in the kernel's events, unless some from the last time still wait for their calls.
  void wait(Timeout timeout);
  /// Makes a bounded batch of calls, and returns the operations that finished.
  Operations collect();
  /// Detaches every descriptor, and returns every unfinished operation as `orphaned`.
  Operations retire() noexcept;

 private:
  enum class Next : std::uint8_t { call, parked, finished };

  struct Slot {
    Descriptor* descriptor = nullptr;
    std::uint32_t generation = 0;
    std::uint32_t next_free = 0;
  };

  static Next decide(Operation& operation) noexcept;
  static Next park(Operation& operation) noexcept;
  void dispatch(const Poller::Event& event) noexcept;
  std::errc watch(Descriptor& descriptor, Poller::Interest interest) noexcept;
  bool add_to_batch(Operation& operation, Operations& finished);
  void flush_batch(Operations& finished);
  void conclude(const Call& call, Operations& finished) noexcept;

  std::unique_ptr<Poller> poller_;
  const bool is_edge_triggered_;
  std::unique_ptr<Ring> ring_;
  std::string name_;
  Counters counters_;

  Operations started_;  // All of these go into the next batch,
  Operations ready_;    // and as many of these as keep it small enough to stay in the CPU's cache.
  Operation* last_polled_ = nullptr;  // In `ready_`.
  std::array<Call, Ring::capacity> batch_;
  std::size_t batch_size_ = 0;

  // An event names its descriptor by slot and generation, so a late one finds nothing. Take this
  // lock before a descriptor's.
  detail::SpinLock table_lock_;
  std::deque<Slot> table_;
  std::uint32_t first_free_slot_ = 0;  // The table's size if there is none.
};

}  // namespace netpark::poll
