#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include <netpark/base/detail/spin_lock.hpp>
#include <netpark/poll/detail/operation.hpp>
#include <netpark/poll/poller.hpp>

#include "poll/descriptor.hpp"
#include "poll/ring.hpp"
#include "poll/seam.hpp"

namespace netpark::poll {

/// The driver for kernels that report readiness: it tries the call, parks the operation on its
/// descriptor if that would block, and tries again on the next event. seam.hpp has its contract.
///
/// An edge-triggered poller keeps watching a socket for all that it was ever asked. A
/// level-triggered one would then spin, so it watches for writing only while a writer waits, and
/// stops watching for reading when an event finds the last one unused.
class Driver {
 public:
  using Counters = DriverCounters;

  /// Throws as `Poller::open` does.
  Driver(std::string_view poller, bool use_ring);

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] const Counters& counters() const noexcept { return counters_; }

  void attach(Descriptor& descriptor);
  static void detach(Descriptor& descriptor) noexcept;
  static bool start_now(Operation& operation);
  static bool cancel(Descriptor& descriptor, Operation& operation) noexcept;
  void wake() noexcept { poller_->wake(); }

  void start(Operation& operation) noexcept { started_.push_back(operation); }
  [[nodiscard]] bool has_work() const noexcept { return !started_.empty() || !ready_.empty(); }
  /// Takes in no events while some from the last time still wait for their calls.
  void wait(Timeout timeout);
  Operations collect();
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
