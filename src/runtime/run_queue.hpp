#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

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
    if (task.bound) [[unlikely]]
      return push_bound(task);
    movable_.push_back(task);
    movable_size_.add();
  }

  /// Runs `task` next, while what it needs is still in the cache, unless another has that place.
  void push_next(TaskRecord& task) noexcept {
    if (next() != nullptr || task.bound) return push_back(task);
    next_.store(&task, std::memory_order_relaxed);
  }

  [[nodiscard]] bool has_task(bool with_bound) const noexcept {
    return next() != nullptr || movable_size_.get() != 0 || (with_bound && bound_size_.get() != 0);
  }

  [[gnu::always_inline]] TaskRecord* pop(bool with_bound) noexcept {
    if (TaskRecord* task = next()) {
      next_.store(nullptr, std::memory_order_relaxed);
      if (++streak_ <= longest_streak) [[likely]]
        return task;
      push_back(*task);
    }
    streak_ = 0;
    // The two kinds take turns.
    if (with_bound && !bound_.empty()) {
      bound_has_turn_ = !bound_has_turn_ || movable_.empty();
      if (bound_has_turn_) {
        bound_size_.subtract();
        return bound_.pop_front();
      }
    }
    if (!movable_.empty()) movable_size_.subtract();
    return movable_.pop_front();
  }

  /// Takes the older half of the tasks that may move, and the next task only if there is no other.
  Queue<TaskRecord> steal() noexcept {
    if (next() != nullptr && movable_.empty()) push_back(*next_.exchange(nullptr));
    const auto count = std::min<std::size_t>((movable_size_.get() + 1) / 2, most_stolen);
    Queue<TaskRecord> stolen;
    for (std::size_t taken = 0; taken < count; ++taken) stolen.push_back(*movable_.pop_front());
    movable_size_.subtract(count);
    return stolen;
  }

  [[nodiscard]] std::size_t movable_size() const noexcept {
    return movable_size_.get() + (next() != nullptr ? 1 : 0);
  }
  [[nodiscard]] std::size_t size() const noexcept { return movable_size() + bound_size_.get(); }

 private:
  // Out of line, or the compiler would pick the queue by arithmetic, which stalls the usual path.
  [[gnu::noinline]] void push_bound(TaskRecord& task) noexcept {
    bound_.push_back(task);
    bound_size_.add();
  }

  [[nodiscard]] TaskRecord* next() const noexcept { return next_.load(std::memory_order_relaxed); }

  std::atomic<TaskRecord*> next_{nullptr};
  Queue<TaskRecord> movable_;
  Queue<TaskRecord> bound_;
  Counter movable_size_;
  Counter bound_size_;
  unsigned streak_ = 0;
  bool bound_has_turn_ = false;
};

}  // namespace netpark::detail
