#include "poll/read_size.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>

#include <netpark/base/buffer.hpp>

namespace netpark::poll {
namespace {

TEST(ReadSize, SettlesWhereASteadySizeNeedsOneReadAndNoCopy) {
  for (std::size_t message = 2048; message < 200'000; message += 509) {
    ReadSize size;
    for (int round = 0; round < 20; ++round) {
      const std::size_t room = Buffer::filling_block(size.bytes()).size();
      size.record(std::min(message, room), message >= room);
    }
    EXPECT_GT(Buffer::filling_block(size.bytes()).size(), message);
    EXPECT_LE(size.bytes(), 2 * (message + 64)) << message;
  }
}

TEST(ReadSize, GrowsFastAndShrinksSlowlyWithinItsBounds) {
  ReadSize size;
  for (const std::size_t kibibytes : {4U, 16U, 64U, 256U, 256U}) {
    EXPECT_EQ(size.bytes(), kibibytes << 10);
    size.record(size.bytes(), true);
  }
  for (const std::size_t kibibytes : {128U, 64U, 32U, 16U, 8U, 4U, 4U}) {
    size.record(1, false);
    EXPECT_EQ(size.bytes(), kibibytes << 10);
  }
}

}  // namespace
}  // namespace netpark::poll
