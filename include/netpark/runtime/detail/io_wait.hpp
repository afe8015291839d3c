#pragma once

#include <cstddef>

#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/poll/detail/operation.hpp>
#include <netpark/runtime/detail/wait_queue.hpp>

namespace netpark::detail {

/// A wait for a driver's operation. Every operation that a worker's driver sees is one.
class IoWait : public QueuedWait, public poll::Operation {
 public:
  /// Hands the operation to a driver. True if it has finished; otherwise `on_io_finished` follows.
  bool start_io() noexcept;
  /// Has `on_io_finished` called once the running tasks have had their turn, just before the next
  /// batch of calls. False, and nothing follows, if the calling thread is no worker.
  bool defer() noexcept;
  /// Makes a finished operation ready to start again, as another.
  void reuse(Kind what, const void* where, std::size_t count) noexcept;
  /// For any thread, while a send is under way.
  [[nodiscard]] std::size_t sent_so_far() noexcept;
  /// Passes on an operation that a driver has returned.
  static void deliver(poll::Operation& operation) noexcept;

 protected:
  IoWait(WaitKind waiting, Kind what, const void* where, std::size_t count) noexcept
      : QueuedWait(waiting), poll::Operation(what, where, count) {}
  IoWait(IoWait&&) noexcept = default;
  ~IoWait() = default;

 private:
  virtual void on_io_finished() noexcept = 0;
};

/// Defers many operations, and gives other workers their share if there are enough. Where there is
/// no worker, it calls `on_io_finished` at once.
class SpreadDeferral {
 public:
  explicit SpreadDeferral(std::size_t expected) noexcept;
  SpreadDeferral(const SpreadDeferral&) = delete;
  SpreadDeferral& operator=(const SpreadDeferral&) = delete;
  ~SpreadDeferral() { hand_over(0); }

  void add(IoWait& operation) noexcept {
    share_.push_back(operation);
    if (++count_ % share_size_ == 0 && others_ != 0) hand_over(others_--);
  }

 private:
  /// To the worker that is `distance` after this thread's.
  void hand_over(std::size_t distance) noexcept;

  Queue<poll::Operation> share_;
  std::size_t count_ = 0;
  std::size_t others_ = 0;
  std::size_t share_size_ = 1;
};

}  // namespace netpark::detail
