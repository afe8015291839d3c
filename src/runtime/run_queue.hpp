#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/runtime/detail/task_record.hpp>

#include "base/counter.hpp"

namespace netpark::detail {

/// A worker's runnable tasks, linked through their records, so it never fills and never allocates.
/// It is not thread-safe, but any thread may read its sizes.
class RunQueue {
 public:
  /// How often in a row the next-task slot may go before tasks that have waited longer.
  static constexpr unsigned longest_streak = 16;
  static constexpr std::size_t most_stolen = 64;

  void push_back(TaskRecord& task) noexcept {
    (task.bound ? bound_ : movable_).push_back(task);
    (task.bound ? bound_size_ : movable_size_).add();
  }

  /// Runs `task` next, while what it needs is still in the cache, unless another has that place.
  void push_next(TaskRecord& task) noexcept {
    if (next_ != nullptr || task.bound) return push_back(task);
    next_ = &task;
    movable_size_.add();
  }

  [[nodiscard]] bool has_task(bool with_bound) const noexcept {
    return movable_size_.get() != 0 || (with_bound && bound_size_.get() != 0);
  }

  TaskRecord* pop(bool with_bound) noexcept {
    const bool has_bound = with_bound && !bound_.empty();
    if (next_ != nullptr) {
      if ((movable_.empty() && !has_bound) || ++streak_ <= longest_streak) {
        movable_size_.subtract();
        return std::exchange(next_, nullptr);
      }
      movable_.push_back(*std::exchange(next_, nullptr));
    }
    streak_ = 0;
    // The two kinds take turns.
    took_bound_ = has_bound && (movable_.empty() || !took_bound_);
    TaskRecord* task = (took_bound_ ? bound_ : movable_).pop_front();
    if (task != nullptr) (took_bound_ ? bound_size_ : movable_size_).subtract();
    return task;
  }

  /// Takes the older half of the tasks that may move, and the next task only if there is no other.
  Queue<TaskRecord> steal() noexcept {
    if (next_ != nullptr && movable_.empty()) movable_.push_back(*std::exchange(next_, nullptr));
    const auto count = std::min<std::size_t>((movable_size_.get() + 1) / 2, most_stolen);
    Queue<TaskRecord> stolen;
    for (std::size_t taken = 0; taken < count; ++taken) stolen.push_back(*movable_.pop_front());
    movable_size_.subtract(count);
    return stolen;
  }

  [[nodiscard]] std::size_t movable_size() const noexcept { return movable_size_.get(); }
  [[nodiscard]] std::size_t size() const noexcept { return movable_size() + bound_size_.get(); }

 private:
  TaskRecord* next_ = nullptr;
  Queue<TaskRecord> movable_;
  Queue<TaskRecord> bound_;
  Counter movable_size_;  // With `next_`.
  Counter bound_size_;
  unsigned streak_ = 0;
  bool took_bound_ = false;
};

}  // namespace netpark::detail
