// How `netpark load` reads its tokens, starts its connections and writes its report.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cstddef>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>

#include "load/dial.hpp"
#include "load/input_files.hpp"
#include "load/report.hpp"
#include "support/scratch_folder.hpp"

namespace netpark::cli::test {
namespace {

TEST(Tokens, AreWordsOfPrintableAsciiOfUpTo64KiB) {
  netpark::test::ScratchFolder folder;
  const auto tokens_in = [&](const std::string& text) {
    return read_tokens(folder.put("tokens", text).string());
  };
  const std::string longest(64U << 10U, 't');
  EXPECT_THAT(tokens_in("one\r\n\n" + longest + "\nlast"),
              testing::ElementsAre("one", longest, "last"));
  for (const std::string& text : {longest + 't', std::string("one\nt\x01o"), std::string("\n")}) {
    EXPECT_THROW(tokens_in(text), std::invalid_argument) << text.size();
  }
}

TEST(ConnectAll, BeginsNoMoreAfterAFailure) {
  const Plan plan{.connections = max_connections};
  std::atomic<std::size_t> begun = 0;
  const auto refuse = [&](std::size_t /*number*/) -> Task<Result<void>> {
    ++begun;
    co_return std::unexpected(Error(std::errc::connection_refused));
  };
  const Result<void> outcome = run(connect_all(plan, refuse), {.workers = 1});
  ASSERT_FALSE(outcome);
  EXPECT_EQ(outcome.error(), std::errc::connection_refused);
  EXPECT_LT(begun, 100U);
}

TEST(Report, IsJsonEvenIfTheTargetIsNotUtf8) {
  std::ostringstream out;
  print_json(out, {.target = {.name = "unix:\xff"}}, *std::make_unique<Measurement>());
  EXPECT_THAT(out.str(), testing::StartsWith("{\"target\":\"unix:\xef\xbf\xbd\""));
}

}  // namespace
}  // namespace netpark::cli::test
