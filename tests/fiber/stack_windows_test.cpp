#include <gtest/gtest.h>

#include <cstddef>

#include <netpark/fiber.hpp>

#include "sys/windows.hpp"

namespace netpark {
namespace {

/// How much of its stack lies below the caller, as the system knows it.
std::size_t room_on_this_stack() {
  ULONG_PTR lowest = 0;
  ULONG_PTR highest = 0;
  ::GetCurrentThreadStackLimits(&lowest, &highest);
  const auto here = reinterpret_cast<ULONG_PTR>(__builtin_frame_address(0));
  return here < highest ? here - lowest : 0;
}

TEST(SystemFiber, HasTheStackThatWasAskedFor) {
  for (const std::size_t size : {std::size_t{64} << 10, std::size_t{16} << 20}) {
    const std::size_t room = run(fiber({.stack_size = size}, room_on_this_stack));
    EXPECT_GT(room, size);
    EXPECT_LT(room, size + (std::size_t{2} << 20));
  }
}

}  // namespace
}  // namespace netpark
