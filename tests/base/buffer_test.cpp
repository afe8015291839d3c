// Views of bytes, buffers, and the pool behind them.

#include <netpark/base/buffer.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <netpark/base/buffer_pool.hpp>
#include <netpark/base/bytes.hpp>
#include <netpark/base/detail/pool.hpp>

#include "base/arena.hpp"
#include "base/large_blocks.hpp"
#include "base/pool.hpp"

namespace netpark {
namespace {

namespace pool = detail::pool;

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t mebibyte = 1024 * kibibyte;

static_assert(!std::is_convertible_v<std::vector<int>&, Bytes>);
static_assert(!std::is_convertible_v<const std::string&, MutableBytes>);
static_assert(!std::is_convertible_v<std::string_view&, MutableBytes>);
static_assert(!std::is_convertible_v<std::string, MutableBytes>, "a temporary would be lost");

std::string_view text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

TEST(Bytes, ViewsAnyRangeOfBytes) {
  const char* const pointer = "ab";
  EXPECT_EQ(text_of(pointer), "ab");
  EXPECT_EQ(text_of(std::string("ab")), "ab");
  EXPECT_EQ(text_of(std::string_view("ab")), "ab");
  EXPECT_EQ(text_of(std::vector<std::uint8_t>{'a', 'b'}), "ab");
  EXPECT_EQ(text_of(std::array{std::byte{'a'}, std::byte{'b'}}), "ab");
  EXPECT_EQ(text_of(Buffer::copy_of("ab")), "ab");
}

TEST(Bytes, OnlyALiteralLosesItsFinalZero) {
  char variable[] = "ab";
  const char unterminated[] = {'a', 'b'};
  EXPECT_EQ(Bytes("").size(), 0U);
  EXPECT_EQ(Bytes("a\0b").size(), 3U);
  EXPECT_EQ(Bytes(variable).size(), 3U);
  EXPECT_EQ(Bytes(unterminated).size(), 2U);
}

TEST(MutableBytes, WritesThroughToItsRange) {
  std::string text = "abc";
  const MutableBytes tail = std::span(text).subspan(1);
  std::fill_n(tail.data(), tail.size(), std::byte{'x'});
  EXPECT_EQ(text, "axx");
  EXPECT_EQ(MutableBytes(text).size(), 3U);
}

TEST(Buffer, AnEmptyOneHoldsNothing) {
  for (const Buffer& buffer : {Buffer(), Buffer(0), Buffer::copy_of("")}) {
    EXPECT_TRUE(buffer.empty());
    EXPECT_EQ(buffer.data(), nullptr);
  }
}

TEST(Buffer, SlicesShareMemoryUntilTheLastGoes) {
  Buffer whole = Buffer::copy_of("hello world");
  Buffer slice = whole;
  slice.remove_prefix(6);
  slice.remove_suffix(1);
  EXPECT_EQ(slice.data(), whole.data() + 6);
  EXPECT_EQ(whole.view(), "hello world");

  whole = {};
  EXPECT_EQ(buffer_pool_stats().buffers_in_use, 1U);
  EXPECT_EQ(slice.view(), "worl");
  slice = {};
  EXPECT_EQ(buffer_pool_stats().buffers_in_use, 0U);
}

TEST(Buffer, ASmallOneThatIsKeptPinsLittle) {
  Buffer buffer = Buffer::filling_block(256 * kibibyte);
  std::ranges::copy(Buffer::copy_of("kept"), buffer.begin());
  buffer.shrink_to(4);
  EXPECT_EQ(buffer.view(), "kept");
  EXPECT_LE(buffer_pool_stats().bytes_in_use, 32U);
}

TEST(Buffer, ShrinkingALittleCopiesNothing) {
  Buffer buffer(4000);
  const std::byte* const before = buffer.data();
  buffer.shrink_to(3000);
  EXPECT_EQ(buffer.data(), before);
  EXPECT_EQ(buffer.size(), 3000U);
}

TEST(Buffer, GivesAByteAsANumber) {
  Buffer buffer = Buffer::copy_of("a\5\xff");
  buffer.remove_prefix(1);
  EXPECT_EQ(buffer[0], 5);
  EXPECT_EQ(buffer[1], 255);
}

TEST(Buffer, AHugeOneIsNotCountedAndTwoGibibytesAreRefused) {
  const Buffer huge(mebibyte);
  EXPECT_EQ(huge.size(), mebibyte);
  EXPECT_EQ(buffer_pool_stats().buffers_in_use, 0U);
  EXPECT_THROW(Buffer(2048 * mebibyte), std::length_error);
}

TEST(Pool, EachSizeGetsTheSmallestClassThatFitsAndWastesLittle) {
  for (std::size_t size = 1; size <= pool::largest_buffer; ++size) {
    const std::size_t size_class = pool::class_of(size);
    const std::size_t block = pool::size_of(size_class);
    const bool is_smallest = size_class == 0 || pool::size_of(size_class - 1) < size;
    ASSERT_TRUE(block >= size && is_smallest && block % pool::alignment == 0) << size;
    ASSERT_LE(block - size, std::max(pool::alignment, size / 4)) << size;
  }
}

TEST(Pool, LiveBuffersNeverOverlap) {
  std::mt19937 random(1);
  std::array<Buffer, 200> live;
  for (int step = 0; step < 5000; ++step) {
    const std::size_t place = random() % live.size();
    const auto mark = static_cast<char>(place);
    ASSERT_EQ(live[place].view(), std::string(live[place].size(), mark));
    const std::size_t limit = std::size_t{2} << random() % 19;
    live[place] = Buffer(random() % limit);
    std::ranges::fill(live[place], static_cast<std::byte>(mark));
  }
}

TEST(Pool, AnyThreadMayDropTheLastCopy) {
  std::vector<Buffer> buffers;
  std::thread([&buffers] {
    std::generate_n(std::back_inserter(buffers), 10'000, [] { return Buffer::copy_of("shared"); });
  }).join();
  EXPECT_EQ(buffer_pool_stats().buffers_in_use, 10'000U);

  std::thread dropper([copies = buffers]() mutable { copies.clear(); });
  buffers.clear();
  dropper.join();
  EXPECT_EQ(buffer_pool_stats().buffers_in_use, 0U);
  EXPECT_EQ(buffer_pool_stats().bytes_in_use, 0U);
}

TEST(Pool, ABufferMayOutliveItsThreadsCache) {
  std::thread([] {
    thread_local Buffer destroyed_after_the_cache;
    destroyed_after_the_cache = Buffer(100);
  }).join();
  EXPECT_EQ(buffer_pool_stats().buffers_in_use, 0U);
}

TEST(Pool, ConfiguringTakesTheReserveAndAppliesTheCap) {
  configure_buffer_pool({.reserve = 8 * mebibyte});
  EXPECT_GE(buffer_pool_stats().bytes_held, 8 * mebibyte);
  (void)Buffer(16 * mebibyte);
  EXPECT_GE(buffer_pool_stats().bytes_held, 24 * mebibyte);
  pool::trim();
  configure_buffer_pool({.cap = 0});
  EXPECT_EQ(buffer_pool_stats().bytes_held, 0U);
  configure_buffer_pool({});
}

/// An arena of its own, so that the figures are exact and no clock is involved.
class Arena : public testing::Test {
 protected:
  ~Arena() override { arena.configure({.cap = 0}); }

  void burst(std::size_t bytes, std::size_t block_size = 64 * kibibyte) {
    const std::size_t size_class = pool::class_of(block_size);
    const std::size_t count = bytes / block_size;
    pool::Bin bin{.limit = static_cast<std::uint32_t>(count)};
    while (bin.count < count) arena.fill(bin, size_class, count - bin.count);
    EXPECT_EQ(arena.stats().bytes_in_use, bytes);
    arena.drain(bin, size_class, count);
  }
  [[nodiscard]] std::size_t held() const { return arena.stats().bytes_held; }

  pool::Arena arena{mebibyte};
};

TEST_F(Arena, KeepsNoMoreIdleMemoryThanItsCap) {
  arena.configure({.cap = 4 * mebibyte});
  burst(16 * mebibyte);
  EXPECT_LE(held(), 4 * mebibyte);
  EXPECT_GE(held(), 3 * mebibyte);
}

TEST_F(Arena, GivesBackABurstOnceItHasBeenIdleForAWholePeriod) {
  burst(16 * mebibyte);
  arena.trim();
  EXPECT_GE(held(), 16 * mebibyte);
  EXPECT_TRUE(arena.has_surplus());
  arena.trim();
  EXPECT_EQ(held(), 0U);
  EXPECT_FALSE(arena.has_surplus());
}

TEST_F(Arena, KeepsWhatIsUsedInEveryPeriod) {
  burst(16 * mebibyte);
  arena.trim();
  burst(2 * mebibyte);
  arena.trim();
  EXPECT_GE(held(), 2 * mebibyte);
  EXPECT_LE(held(), 3 * mebibyte);
}

TEST_F(Arena, ItsReserveServesAnySizeAndIsNeverGivenBack) {
  arena.configure({.cap = 0, .reserve = 4 * mebibyte});
  burst(2 * mebibyte, kibibyte);
  burst(2 * mebibyte, 256 * kibibyte);
  EXPECT_EQ(held(), 4 * mebibyte);

  burst(16 * mebibyte);
  arena.trim();
  arena.trim();
  EXPECT_GE(held(), 4 * mebibyte);
  EXPECT_LE(held(), 5 * mebibyte);
  EXPECT_FALSE(arena.has_surplus());
}

class LargeBlocks : public testing::Test {
 protected:
  ~LargeBlocks() override { blocks.set_cap(0); }

  void use(std::size_t size) { blocks.give_back(blocks.take(size), size); }

  pool::LargeBlocks blocks;
};

TEST_F(LargeBlocks, AnIdleOneServesOnlySizesNearItsOwn) {
  void* const first = blocks.take(mebibyte - 1000);
  blocks.give_back(first, mebibyte - 1000);
  use(mebibyte / 2);
  use(mebibyte + 1);
  void* const again = blocks.take(mebibyte);
  EXPECT_EQ(again, first);
  std::fill_n(static_cast<char*>(again), mebibyte, 'x');
  EXPECT_EQ(blocks.idle_bytes(), (mebibyte / 2) + (mebibyte * 5 / 4));
  blocks.give_back(again, mebibyte);
}

TEST_F(LargeBlocks, TheOldestMakeRoomWithinTheCapButNotForOneBeyondIt) {
  blocks.set_cap(6 * mebibyte);
  for (const std::size_t mebibytes : {1U, 2U, 3U}) use(mebibytes * mebibyte);
  EXPECT_EQ(blocks.idle_bytes(), 6 * mebibyte);
  use((6 * mebibyte) + 1);
  EXPECT_EQ(blocks.idle_bytes(), 6 * mebibyte);
  use(mebibyte / 2);
  EXPECT_EQ(blocks.idle_bytes(), (5 * mebibyte) + (mebibyte / 2));
}

TEST_F(LargeBlocks, OnlyThoseThatAreUsedInEveryPeriodStay) {
  use(mebibyte);
  use(2 * mebibyte);
  blocks.trim();
  use(mebibyte);
  blocks.trim();
  EXPECT_EQ(blocks.idle_bytes(), mebibyte);
  blocks.trim();
  EXPECT_EQ(blocks.idle_bytes(), 0U);
}

}  // namespace
}  // namespace netpark
