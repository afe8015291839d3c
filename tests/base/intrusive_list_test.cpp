#include <netpark/base/detail/intrusive_list.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <utility>
#include <vector>

namespace netpark::detail {
namespace {

struct Item : ListNode<Item> {
  Item* next_in_queue = nullptr;
};

std::vector<Item*> contents(const List<Item>& list) {
  std::vector<Item*> items;
  for (Item* item = list.front(); item != nullptr; item = list.after(*item)) items.push_back(item);
  return items;
}

TEST(List, BehavesAsAVectorUnderRandomChanges) {
  std::mt19937 random(1);
  std::array<Item, 5> items;
  List<Item> list;
  std::vector<Item*> model;
  for (int step = 0; step < 5000; ++step) {
    Item& item = items[random() % items.size()];
    const bool at_front = random() % 2 == 0;
    ASSERT_EQ(item.is_linked(), std::ranges::count(model, &item) == 1);
    if (!item.is_linked()) {
      at_front ? list.push_front(item) : list.push_back(item);
      model.insert(at_front ? model.begin() : model.end(), &item);
    } else if (at_front) {
      ASSERT_EQ(list.pop_front(), model.front());
      model.erase(model.begin());
    } else {
      list.remove(item);
      std::erase(model, &item);
    }
    ASSERT_EQ(contents(list), model);
    ASSERT_EQ(list.back(), model.empty() ? nullptr : model.back());
    ASSERT_EQ(list.empty(), model.empty());
  }
}

TEST(List, ACopyOfAnItemIsInNoList) {
  Item item;
  List<Item> list;
  list.push_back(item);
  EXPECT_FALSE(Item(item).is_linked());
}

TEST(Queue, IsFirstInFirstOutAlsoAfterAMoveAndAfterRunningEmpty) {
  Item first;
  Item second;
  Queue<Item> original;
  original.push_back(first);
  Queue<Item> queue = std::move(original);
  queue.push_back(second);
  EXPECT_EQ(queue.pop_front(), &first);
  EXPECT_EQ(queue.pop_front(), &second);
  EXPECT_EQ(queue.pop_front(), nullptr);

  queue.push_back(first);
  EXPECT_EQ(queue.pop_front(), &first);
  EXPECT_TRUE(queue.empty());
}

}  // namespace
}  // namespace netpark::detail
