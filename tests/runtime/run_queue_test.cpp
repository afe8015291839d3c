#include "runtime/run_queue.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <random>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

namespace netpark::detail {
namespace {

/// The model holds each kind of task in order of arrival. Only a task that got the next-task slot
/// may leave out of turn, or be overtaken.
class RunQueueModel : public ::testing::TestWithParam<unsigned> {
 protected:
  struct Entry {
    TaskRecord* task;
    bool keeps_order;
  };

  void push(bool bound, bool next) {
    TaskRecord& task = tasks_.emplace_back();
    task.bound = bound;
    next ? queue_.push_next(task) : queue_.push_back(task);
    const bool gets_slot = next && !bound && !std::exchange(slot_is_taken_, true);
    (bound ? bound_ : movable_).push_back({&task, !gets_slot});
  }

  void expect_in_turn(TaskRecord& task) {
    std::vector<Entry>& entries = task.bound ? bound_ : movable_;
    const auto entry = std::ranges::find(entries, &task, &Entry::task);
    ASSERT_TRUE(entry != entries.end()) << "a task left twice";
    EXPECT_FALSE(entry->keeps_order &&
                 std::ranges::any_of(entries.begin(), entry, &Entry::keeps_order));
    entries.erase(entry);
  }

  void pop(bool with_bound) {
    const bool has_task = !movable_.empty() || (with_bound && !bound_.empty());
    EXPECT_EQ(queue_.has_task(with_bound), has_task);
    TaskRecord* task = queue_.pop(with_bound);
    slot_is_taken_ = false;
    ASSERT_EQ(task != nullptr, has_task);
    if (task == nullptr) return;
    EXPECT_TRUE(with_bound || !task->bound);
    expect_in_turn(*task);
  }

  void steal() {
    if (movable_.size() == 1) slot_is_taken_ = false;
    const std::size_t on_offer = movable_.size() - (slot_is_taken_ ? 1 : 0);
    const std::size_t half = std::min((on_offer + 1) / 2, RunQueue::most_stolen);
    std::size_t count = 0;
    for (Queue<TaskRecord> stolen = queue_.steal(); TaskRecord* task = stolen.pop_front();) {
      EXPECT_FALSE(task->bound);
      expect_in_turn(*task);
      ++count;
    }
    EXPECT_EQ(count, half);
  }

  std::deque<TaskRecord> tasks_;
  RunQueue queue_;
  std::vector<Entry> movable_;
  std::vector<Entry> bound_;
  bool slot_is_taken_ = false;
};

TEST_P(RunQueueModel, GivesEveryTaskOnceAndInTurn) {
  std::mt19937 random(GetParam());
  const auto one_in = [&random](unsigned cases) { return random() % cases == 0; };
  for (int step = 0; step < 10'000 && !HasFailure(); ++step) {
    const bool filling = step / 1000 % 2 == 0;  // So that it is sometimes long, and often empty.
    if (one_in(filling ? 500 : 20)) {
      steal();
    } else if (one_in(3) != filling) {
      const bool bound = one_in(4);
      push(bound, one_in(2));
    } else {
      pop(!one_in(4));
    }
    EXPECT_EQ(queue_.movable_size(), movable_.size()) << "at step " << step;
    EXPECT_EQ(queue_.size(), movable_.size() + bound_.size()) << "at step " << step;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RunQueueModel, ::testing::Range(1U, 9U));

TEST(RunQueue, TheNextTaskGoesFirstButOnlyForAStreak) {
  for (const bool bound : {false, true}) {
    RunQueue queue;
    TaskRecord patient;
    TaskRecord eager;
    patient.bound = bound;
    queue.push_back(patient);
    for (unsigned turn = 0; turn < RunQueue::longest_streak; ++turn) {
      queue.push_next(eager);
      ASSERT_EQ(queue.pop(true), &eager);
    }
    queue.push_next(eager);
    EXPECT_EQ(queue.pop(true), &patient);
    EXPECT_EQ(queue.pop(true), &eager);
  }
}

TEST(RunQueue, BoundAndMovableTasksTakeTurns) {
  RunQueue queue;
  std::array<TaskRecord, 2> tasks;
  tasks[0].bound = true;
  for (TaskRecord& task : tasks) queue.push_back(task);
  const TaskRecord* previous = nullptr;
  for (int turn = 0; turn < 10; ++turn) {
    TaskRecord* task = queue.pop(true);
    EXPECT_NE(task, previous);
    previous = task;
    queue.push_back(*task);
  }
}

}  // namespace
}  // namespace netpark::detail
