#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <fstream>
#include <iterator>
#include <vector>

#include <netpark/fiber.hpp>

#include "fiber/stack_memory.hpp"
#include "fiber/stack_pool.hpp"
#include "support/runtime_helpers.hpp"

namespace netpark::detail {
namespace {

constexpr std::size_t default_size = FiberOptions().stack_size;
constexpr std::size_t most_kept_warm = 64;

bool is_resident(std::byte* page) {
  unsigned char state = 0;
  return ::mincore(page, 1, &state) == 0 && (state & 1U) != 0;
}

bool is_mapped(std::byte* page) { return ::msync(page, 1, MS_ASYNC) == 0; }

std::ptrdiff_t count_mappings() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator(maps), {}, '\n');
}

bool kernel_marks_guards() {
  const auto page = stack_memory::reserve(stack_memory::page_size());
  const bool marked = stack_memory::mark_as_guard(page);
  stack_memory::release(page);
  return marked;
}

std::vector<Stack> take_stacks(std::size_t count) {
  std::vector<Stack> stacks(count);
  for (Stack& stack : stacks) stack = take_stack(default_size);
  return stacks;
}

void touch(std::byte* address) { *static_cast<volatile std::byte*>(address) = std::byte{1}; }

TEST(StackPool, RoundsSizesUp) {
  for (const auto& [asked, given] : {std::pair(0U, 16384U), {65536U, 65536U}, {65537U, 131072U}}) {
    const Stack stack = take_stack(asked);
    EXPECT_EQ(stack.memory.size(), std::max<std::size_t>(given, stack_memory::page_size()));
    touch(&stack.memory.front());
    touch(&stack.memory.back());
    give_back(stack);
  }
}

TEST(StackPool, ReusesAWarmStack) {
  const Stack first = take_stack(default_size);
  touch(first.memory.data());
  give_back(first);
  const Stack second = take_stack(default_size);
  EXPECT_EQ(second.memory.data(), first.memory.data());
  EXPECT_TRUE(is_resident(second.memory.data()));
  give_back(second);
}

/// Stacks that have all been used at once, and given back.
class Burst {
 public:
  explicit Burst(std::size_t size) : stacks_(take_stacks(size)) {
    for (const Stack& stack : stacks_) touch(stack.memory.data());
    for (const Stack& stack : stacks_) give_back(stack);
  }

  [[nodiscard]] std::ptrdiff_t count(bool (*has)(std::byte*)) const {
    return std::ranges::count_if(stacks_, has, [](Stack stack) { return stack.memory.data(); });
  }

 private:
  std::vector<Stack> stacks_;
};

TEST(StackPool, GivesMemoryAndAddressesBackAfterABurst) {
  const Burst burst(5000);
  EXPECT_EQ(burst.count(is_resident), 4096);
  for (int period = 0; period < 10; ++period) trim_stacks(Trim::some_unused);
  EXPECT_EQ(burst.count(is_resident), most_kept_warm);
  EXPECT_LT(burst.count(is_mapped), 500);
}

TEST(StackPool, KeepsStacksWarmWhileTheyAreReused) {
  const Burst first(300);
  for (int period = 0; period < 3; ++period) {
    const Burst again(300);
    trim_stacks(Trim::some_unused);
    EXPECT_EQ(first.count(is_resident), 300);
  }
}

TEST(StackPool, IsTrimmedByAWorker) {
  const Burst burst(100);
  const Runtime runtime({.workers = 1});
  EXPECT_TRUE(testing_runtime::eventually([&] { return burst.count(is_resident) <= 64; }));
}

TEST(StackPool, IsTrimmedByARuntimeThatEnds) {
  const Burst burst(1000);
  run([] {});
  EXPECT_LE(burst.count(is_resident), 64);
}

TEST(StackPool, GuardsUseUpNoMappingsWhereTheKernelCanMarkThem) {
  // Elsewhere each guard costs two, and this only shows that the pool falls back.
  const std::size_t count = kernel_marks_guards() ? 100'000 : 1000;
  const std::ptrdiff_t before = count_mappings();
  const std::vector<Stack> stacks = take_stacks(count);
  const std::ptrdiff_t added = count_mappings() - before;
  for (const Stack& stack : stacks) give_back(stack);
  EXPECT_LT(added, 10'000);  // Not 0: ThreadSanitizer adds some for each slab.
}

class StackDeathTest : public testing::Test {
 protected:
  StackDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  /// A sanitizer would turn the fault into a report.
  static void fault_plainly() { (void)std::signal(SIGSEGV, SIG_DFL); }

  const testing::KilledBySignal segmentation_fault_{SIGSEGV};
};

TEST_F(StackDeathTest, TheWholeGuardFaultsAlsoAfterItsStackWasDiscarded) {
  const Stack stack = take_stack(default_size);
  stack_memory::discard(stack.memory);
  for (const std::size_t below : {std::size_t{1}, Stack::guard_size}) {
    EXPECT_EXIT((fault_plainly(), touch(stack.memory.data() - below)), segmentation_fault_, "");
  }
  give_back(stack);
}

TEST_F(StackDeathTest, TheGuardForOlderKernelsFaults) {
  const auto page = stack_memory::reserve(stack_memory::page_size());
  ASSERT_TRUE(stack_memory::protect_as_guard(page));
  EXPECT_EXIT((fault_plainly(), touch(page.data())), segmentation_fault_, "");
  stack_memory::release(page);
}

[[gnu::noinline]] void descend_to(std::uintptr_t floor) {
  if (reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) > floor) descend_to(floor);
  asm volatile("");  // Not a tail call.
}

// Both would return if nothing stopped them, since they end in the next stack of the slab.

TEST_F(StackDeathTest, DeepRecursionFaults) {
  const auto overflow = [] {
    fault_plainly();
    descend_to(reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - 2 * default_size);
  };
  EXPECT_EXIT(run(fiber(overflow)), segmentation_fault_, "");
}

[[gnu::noinline]] void use_far_end_of_huge_frame() {
  std::array<std::byte, 2 * default_size> frame;
  touch(frame.data());
  asm volatile("" : : "r"(frame.data()) : "memory");
}

TEST_F(StackDeathTest, AFrameLargerThanTheGuardFaults) {
  const auto overflow = [] {
    fault_plainly();
    use_far_end_of_huge_frame();
  };
  EXPECT_EXIT(run(fiber(overflow)), segmentation_fault_, "");
}

}  // namespace
}  // namespace netpark::detail
