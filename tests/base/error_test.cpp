// How failures are told: errors and the log.

#include <netpark/base/error.hpp>

#include <gtest/gtest.h>

#include <sstream>
#include <string>
#include <utility>

#include <netpark/base/address.hpp>
#include <netpark/base/log.hpp>

namespace netpark {
namespace {

static_assert(sizeof(Error) == sizeof(void*));

Address some_address() { return {Address::Ipv4{127, 0, 0, 1}, 9000}; }

TEST(Error, NamesOperationAddressAndCause) {
  std::ostringstream out;
  out << Error(std::make_error_code(std::errc::address_in_use), "listen", some_address());
  EXPECT_EQ(out.str(), "listen 127.0.0.1:9000: address already in use");
}

TEST(Error, LeavesOutThePartsThatItLacks) {
  EXPECT_EQ(Error(Errc::eof, "read").message(), "read: end of stream");
  EXPECT_EQ(Error(Errc::closed, "", some_address()).message(), "127.0.0.1:9000: closed");
  EXPECT_EQ(Error(Errc::timeout).message(), "timed out");
}

TEST(Error, ComparesWithOurCausesAndTheSystems) {
  EXPECT_EQ(Error(Errc::timeout), Errc::timeout);
  EXPECT_EQ(Error(Errc::timeout), std::errc::timed_out);
  EXPECT_EQ(Error(Errc::cancelled), std::errc::operation_canceled);
  EXPECT_EQ(Error(Errc::invalid_port), std::errc::invalid_argument);
  EXPECT_EQ(Error(std::errc::broken_pipe), std::errc::broken_pipe);
  EXPECT_NE(Error(Errc::eof), Errc::closed);
}

TEST(Error, ACauseDoesNotEqualTheSystemsOfTheSameNumber) {
  const auto same_number = static_cast<std::errc>(Errc::eof);
  EXPECT_NE(Error(Errc::eof), same_number);
  EXPECT_NE(Error(same_number), Errc::eof);
}

TEST(Error, ACopyKeepsEverything) {
  Error original(Errc::timeout, "write", some_address(), 42);
  const Error copy = original;
  original = Error(Errc::eof);
  EXPECT_EQ(copy.code(), Errc::timeout);
  EXPECT_EQ(copy.operation(), "write");
  EXPECT_EQ(copy.address(), some_address());
  EXPECT_EQ(copy.transferred(), 42U);
}

TEST(Error, OneThatWasMovedFromIsEmpty) {
  Error original(Errc::eof, "read");
  const Error moved = std::move(original);
  EXPECT_EQ(moved, Errc::eof);
  EXPECT_FALSE(Error(original).code());  // NOLINT(bugprone-use-after-move): that is the test.
}

TEST(Log, GoesToStandardErrorByDefault) {
  testing::internal::CaptureStderr();
  log(LogLevel::warning, "100%s full");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "netpark: warning: 100%s full\n");
}

TEST(Log, GivesTheSinkOneLineThatCannotForgeAnother) {
  std::pair<LogLevel, std::string> received;
  const LogSink before = set_log_sink(
      [&](LogLevel level, std::string_view line) { received = {level, std::string(line)}; });
  log(LogLevel::error, "café\r\nforged");
  set_log_sink(before);
  EXPECT_EQ(received.first, LogLevel::error);
  EXPECT_EQ(received.second, "café\\x0d\\x0aforged");
}

TEST(Log, ASinkMayReplaceItself) {
  int calls = 0;
  set_log_sink([&calls](LogLevel /*level*/, std::string_view /*line*/) {
    set_log_sink({});
    ++calls;
  });
  log(LogLevel::info, "once");
  EXPECT_EQ(calls, 1);
  EXPECT_FALSE(set_log_sink({}));
}

}  // namespace
}  // namespace netpark
