#include "../../examples/resp.hpp"

#include <cstdint>
#include <string>
#include <string_view>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace netpark::test {
namespace {

using example::Resp;
using Scan = Framing::Scan;

constexpr Resp resp(1 << 20);

/// Scans ever more of `bytes`, `step` at a time, until there is an answer.
Scan trickle(std::string_view bytes, std::size_t step) {
  Scan scan = resp.scan("", 0);
  for (std::size_t size = 0; size < bytes.size() && !scan.is_frame && scan.refusal == Errc();) {
    scan = resp.scan(bytes.substr(0, size += step), scan.progress);
  }
  return scan;
}

TEST(Resp, FindsTheSameCommandHoweverItIsSplit) {
  for (const std::string command :
       {"*3\r\n$3\r\nSET\r\n$0\r\n\r\n$10\r\n*1\r\n$1\r\nab\r\n", "*0\r\n", "GET k\r\n", "\n"}) {
    for (std::size_t step = 1; step <= command.size() + 1; ++step) {
      const Scan scan = trickle(command + "PING\r\n", step);
      EXPECT_TRUE(scan.is_frame) << command << step;
      EXPECT_EQ(scan.size(), command.size()) << command << step;
    }
  }
}

TEST(Resp, RefusesWhatIsMalformedOrTooLarge) {
  for (const char* bytes : {"*x", "*\r\n", "*-1\r\n", "*1\n", "*1\r\n:1\r\n", "*1\r\n$1\r\nabc",
                            "*1\r\n$-1\r\n", "*99999999999999999999"}) {
    for (const std::size_t step : {1U, 100U}) {
      EXPECT_EQ(trickle(bytes, step).refusal, Errc::invalid_frame) << bytes;
    }
  }
  EXPECT_EQ(trickle("*1\r\n$2000000\r\n", 1).refusal, Errc::frame_too_large);
}

TEST(Resp, NeverLooksAtAWordAgain) {
  const Scan first = resp.scan("*2\r\n$3\r\nGET\r\n$1", 0);
  EXPECT_TRUE(resp.scan("*????????????$1\r\nk\r\n", first.progress).is_frame);
  EXPECT_EQ(resp.scan("\n\n\n k\n", resp.scan("GET", 0).progress).size(), 6U);
}

TEST(Resp, GivesTheFirstWordsAndCountsThemAll) {
  for (const char* frame :
       {"*4\r\n$1\r\na\r\n$2\r\nbb\r\n$1\r\nc\r\n$1\r\nd\r\n", " a  bb\tc d\r"}) {
    const example::Command command = Resp::parse(frame);
    EXPECT_THAT(command.words, testing::ElementsAre("a", "bb", "c"));
    EXPECT_EQ(command.size, 4U);
  }
}

}  // namespace
}  // namespace netpark::test
