#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include <netpark/runtime/runtime.hpp>
#include <netpark/version.hpp>

#include "command.hpp"
#include "scripted_server.hpp"

namespace netpark::cli::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(Usage, PrintsItsVersion) {
  const Outcome outcome = run_command({"--version"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.output, "netpark " + std::string(version) + "\n");
}

TEST(Usage, HelpListsSubcommandsAndTheirOptions) {
  const Outcome outcome = run_command({"--help"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, AllOf(HasSubstr("echo"), HasSubstr("load")));
  EXPECT_THAT(run_command({"echo", "--help"}).output, HasSubstr("--listen"));
  EXPECT_THAT(run_command({"load", "--help"}).output, HasSubstr("--in-flight"));
}

TEST(Usage, NamesWhatIsMissingOrUnknown) {
  EXPECT_TRUE(failed_naming(run_command({}), "subcommand"));
  EXPECT_TRUE(failed_naming(run_command({"ecko"}), "ecko"));
  EXPECT_TRUE(failed_naming(run_command({"two\nlines"}), "two lines"));
  EXPECT_TRUE(failed_naming(run_command({"echo"}), "--listen"));
  EXPECT_TRUE(failed_naming(run_command({"load"}), "target"));
}

TEST(Usage, NamesABadAddress) {
  for (const std::string address : {"nonsense", "127.0.0.1", "127.0.0.1:65536", "[::1:80"}) {
    EXPECT_TRUE(failed_naming(run_command({"echo", "--listen", address}), address));
    EXPECT_TRUE(failed_naming(run_command({"load", address}), address));
  }
}

TEST(Usage, ListsThePollersForAnUnknownOne) {
  const Outcome outcome = run_command({"echo", "--listen=127.0.0.1:0", "--poller=select"});
  EXPECT_TRUE(failed_naming(outcome, "select"));
  const std::string poller = Runtime({.workers = 1}).poller_name();
  EXPECT_THAT(outcome.errors, HasSubstr(poller.substr(0, poller.find('+'))));
}

TEST(Usage, NamesABadNumber) {
  const Socket unused = Socket::bound();
  for (const std::string option : {"--connections", "--size", "--in-flight", "--rate", "--workers",
                                   "--duration", "--timeout"}) {
    for (const std::string value : {"-1", "0", "18446744073709551617", "12x"}) {
      const Outcome outcome = run_command({"load", unused.local_address(), option, value});
      EXPECT_TRUE(failed_naming(outcome, option));
      EXPECT_THAT(outcome.errors, HasSubstr("'" + value + "'"));
    }
  }
  EXPECT_TRUE(failed_naming(run_command({"echo", "--listen=127.0.0.1:0", "--workers=0"}), "'0'"));
}

TEST(Usage, RefusesOptionsThatTheModeWouldIgnore) {
  const Socket unused = Socket::bound();
  const std::string target = unused.local_address();
  EXPECT_TRUE(failed_naming(run_command({"load", target, "--mode=fast"}), "fast"));
  EXPECT_TRUE(failed_naming(run_command({"load", target, "--mode=idle", "--rate=5"}), "--rate"));
  EXPECT_TRUE(
      failed_naming(run_command({"load", target, "--mode=churn", "--in-flight=2"}), "--in-flight"));
}

}  // namespace
}  // namespace netpark::cli::test
