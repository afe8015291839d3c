#include "load/payload.hpp"

#include <gtest/gtest.h>

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace netpark::cli {
namespace {

TEST(Payload, ConnectionsStartWithDifferentMessages) {
  const Payload payload(16);
  std::set<std::string_view> messages;
  for (std::size_t connection = 0; connection < 20'000; ++connection) {
    messages.insert(payload.run_at(Payload::start_of(connection), 16));
  }
  EXPECT_EQ(messages.size(), 20'000U);
}

TEST(Payload, SuccessiveMessagesDifferAtAnySize) {
  for (const std::size_t size : {16U, 65'519U, 65'521U, 65'536U, 2 * 65'521U}) {
    const Payload payload(size);
    EXPECT_TRUE(payload.first_mismatch(size, payload.run_at(0, size))) << size;
  }
}

TEST(Payload, FindsTheFirstWrongByteAcrossRuns) {
  constexpr std::size_t size = 1'000'000;
  constexpr std::size_t start = 12'345;
  const Payload payload(size);
  std::string bytes;
  while (bytes.size() < size) bytes += payload.run_at(start + bytes.size(), size - bytes.size());
  EXPECT_EQ(payload.first_mismatch(start, bytes), std::nullopt);

  for (const std::size_t wrong : {size - 1, size / 2, std::size_t{0}}) {
    bytes[wrong] ^= 1;
    EXPECT_EQ(payload.first_mismatch(start, bytes), wrong);
  }
}

}  // namespace
}  // namespace netpark::cli
