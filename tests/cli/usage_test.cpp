#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <initializer_list>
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

TEST(Usage, TakesEachNumberUpToItsLimit) {
  struct Limit {
    std::string option, allowed, refused;
  };
  const Socket unused = Socket::bound();
  for (const Limit& limit : std::initializer_list<Limit>{{"--connections", "1000000", "1000001"},
                                                         {"--size", "1g", "1073741825"},
                                                         {"--in-flight", "65536", "65537"},
                                                         {"--rate", "1000000000", "1000000001"},
                                                         {"--workers", "1024", "1025"},
                                                         {"--topics", "1000000", "1000001"},
                                                         {"--publishers", "1024", "1025"},
                                                         {"--duration", "1ms", "999us"},
                                                         {"--timeout", "8765h", "8766h"}}) {
    // The mode is refused only once every value has been taken, and so nothing runs.
    const auto load_with = [&](const std::string& value) {
      return run_command({"load", unused.local_address(), "--mode=fan-out", limit.option, value});
    };
    EXPECT_TRUE(failed_naming(load_with(limit.allowed), "fan-out needs")) << limit.option;
    EXPECT_TRUE(failed_naming(load_with(limit.refused), "'" + limit.refused + "'"));
  }
}

TEST(Usage, NamesASourceThatCannotBeUsed) {
  const Socket unused = Socket::bound();
  for (const std::string source : {"", "1.2.3", "127.0.0.1:5", "::1"}) {
    EXPECT_TRUE(failed_naming(run_command({"load", unused.local_address(), "--source", source}),
                              "--source"))
        << source;
  }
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
