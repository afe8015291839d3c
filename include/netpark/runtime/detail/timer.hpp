#pragma once

#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/runtime/clock.hpp>

namespace netpark::detail {

class Home;
struct TaskRecord;

/// A callback at a point in time, never before. It must be disarmed before it is destroyed, and
/// before its task finishes. Its owner does not call `arm` and the others concurrently.
class Timer : public ListNode<Timer> {
 public:
  /// Puts a timer that is not armed on a worker of `task`'s runtime.
  void arm(const TaskRecord& task, Clock::time_point time) noexcept;
  /// For its own callback, which may have outlived the wait that it was for.
  void arm_again(Clock::time_point time) noexcept;
  /// True if it was armed, and now never fires. Otherwise its callback may be running.
  bool try_disarm() noexcept;
  /// Also waits for a callback that is running, so the caller holds no lock which that takes.
  void disarm() noexcept {
    if (home_ != nullptr) disarm_at_home();
  }

  [[nodiscard]] Clock::time_point expiry() const noexcept { return expiry_; }

 protected:
  explicit Timer(Clock::time_point expiry = {}) noexcept : expiry_(expiry) {}
  /// Only before it is armed.
  Timer(Timer&& other) noexcept : expiry_(other.expiry_) {}
  ~Timer() = default;

 private:
  friend class Home;

  /// Runs on a worker, outside any task, with no lock held.
  virtual void on_expiry() noexcept = 0;

  void disarm_at_home() noexcept;

  Clock::time_point expiry_;
  Home* home_ = nullptr;  // The first `arm` chooses it for good.
};

}  // namespace netpark::detail
