#pragma once

#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/runtime/detail/wait.hpp>

namespace netpark::detail {

/// A wait that stands in line at its source.
class QueuedWait : public Wait, public ListNode<QueuedWait> {
 protected:
  using Wait::Wait;
  QueuedWait(QueuedWait&&) noexcept = default;
  ~QueuedWait() = default;
};

/// A source's waiters, in order. The source's lock guards it.
class WaitQueue {
 public:
  [[nodiscard]] bool empty() const noexcept { return waits_.empty(); }
  [[nodiscard]] QueuedWait* front() const noexcept { return waits_.front(); }
  [[nodiscard]] QueuedWait* back() const noexcept { return waits_.back(); }
  [[nodiscard]] QueuedWait* after(const QueuedWait& wait) const noexcept {
    return waits_.after(wait);
  }
  /// False once `wait` has left, even while it is in a `Completions`.
  [[nodiscard]] static bool holds(const QueuedWait& wait) noexcept { return wait.queued_; }

  void push_back(QueuedWait& wait) noexcept {
    waits_.push_back(wait);
    wait.queued_ = true;
  }

  void push_front(QueuedWait& wait) noexcept {
    waits_.push_front(wait);
    wait.queued_ = true;
  }

  /// False if it had left already.
  bool remove(QueuedWait& wait) noexcept {
    if (!wait.queued_) return false;
    waits_.remove(wait);
    wait.queued_ = false;
    return true;
  }

 private:
  List<QueuedWait> waits_;
};

/// Waits that a source ends under its lock, and completes after it.
class Completions {
 public:
  void take(WaitQueue& queue, QueuedWait& wait) noexcept {
    queue.remove(wait);
    waits_.push_back(wait);
  }

  void complete_all() noexcept {
    while (QueuedWait* wait = waits_.pop_front()) wait->complete();
  }

 private:
  List<QueuedWait> waits_;
};

}  // namespace netpark::detail
