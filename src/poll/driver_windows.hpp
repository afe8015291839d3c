#pragma once

// The driver for I/O completion ports. seam.hpp has its contract.
//
// An operation that has to wait parks on its descriptor, behind a request to the kernel: AcceptEx,
// ConnectEx, a receive of no bytes, or a wait for room to send. Bytes move only in calls that do
// not wait, so the kernel never keeps an operation's memory. That is why:
//   - an idle connection holds no buffer;
//   - `cancel` finishes a parked operation at once, and need not wait for CancelIoEx to take
//   effect;
//   - whatever a cancelled request won in its race is kept for the next operation;
//   - a write's count is exact, and the connection is usable after a timeout. Winsock promises
//     neither for an overlapped send that is cancelled.
//
// A descriptor's `Requests` belong to it while it is attached. If the kernel still has one at the
// `detach`, they stay with the driver until it has come back.

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/base/detail/spin_lock.hpp>
#include <netpark/poll/detail/operation.hpp>

#include "poll/descriptor.hpp"
#include "poll/seam.hpp"

namespace netpark::poll {

class CompletionPort;
struct Request;

class Driver {
 public:
  using Counters = DriverCounters;

  /// The one `poller` is "iocp", and there is no ring. Throws as `Poller::open` does.
  Driver(std::string_view poller, bool use_ring);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] const Counters& counters() const noexcept { return counters_; }

  void attach(Descriptor& descriptor);
  static void detach(Descriptor& descriptor) noexcept;
  static bool start_now(Operation& operation);
  static bool cancel(Descriptor& descriptor, Operation& operation) noexcept;
  void wake() noexcept;

  void start(Operation& operation) noexcept { started_.push_back(operation); }
  [[nodiscard]] bool has_work() const noexcept { return !started_.empty(); }
  void wait(Timeout timeout);
  Operations collect();
  /// Waits until the kernel has given back every request.
  Operations retire() noexcept;

 private:
  enum class Next : std::uint8_t { call, parked, finished };

  static Next step(Operation& operation);
  static Next park(Operation& operation) noexcept;
  void dispatch(Request& request) noexcept;

  const std::string name_ = "iocp";
  std::unique_ptr<CompletionPort> port_;
  Counters counters_;
  Operations started_;

  detail::SpinLock list_lock_;  // Take it before a descriptor's.
  detail::List<Requests> list_;
  /// No request is made once this is set. Each descriptor's lock is taken after that.
  std::atomic<bool> retiring_{false};
};

}  // namespace netpark::poll
