// No test here reaches a name server: the system's resolver is given only numeric hosts.

#include <netpark/net/resolve.hpp>

#include <atomic>
#include <cstdlib>
#include <future>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <netpark/runtime/job.hpp>

#include "net/hosts_file.hpp"
#include "net/lookup_pool.hpp"
#include "support/io_harness.hpp"
#include "support/runtime_helpers.hpp"

namespace netpark::test {
namespace {

using namespace std::chrono_literals;
using detail::LookupPool;
using testing::ElementsAre;
using Family = Address::Family;

Address at(std::string_view text) { return must(Address::parse(text)); }

class Resolve : public testing::Test {
 protected:
  Result<Addresses> ask(std::string_view host, Family family = Family::none) {
    const auto stand_in = [this](NameQuery query) -> Task<Result<Addresses>> {
      asked.push_back(query.host);
      co_return answer;
    };
    return testing_runtime::simulate(resolve(host, 80, {.family = family, .resolver = stand_in}));
  }

  Result<Addresses> answer = Addresses{at("127.0.0.9:80")};
  std::vector<std::string> asked;
};

TEST_F(Resolve, AnIpAddressNeedsNoLookup) {
  EXPECT_THAT(must(ask("127.0.0.2")), ElementsAre(at("127.0.0.2:80")));
  EXPECT_THAT(must(ask("::1")), ElementsAre(at("[::1]:80")));
  EXPECT_THAT(must(ask("[::1]", Family::ipv6)), ElementsAre(at("[::1]:80")));
  EXPECT_EQ(cause_of(ask("::1", Family::ipv4)), Errc::host_not_found);
  EXPECT_THAT(asked, ElementsAre());
}

TEST_F(Resolve, NorDoesAnySpellingOfLocalhost) {
  for (const char* host : {"localhost", "LocalHost.", "app.localhost"}) {
    EXPECT_THAT(must(ask(host)), ElementsAre(at("127.0.0.1:80"), at("[::1]:80"))) << host;
    EXPECT_THAT(must(ask(host, Family::ipv6)), ElementsAre(at("[::1]:80"))) << host;
  }
  EXPECT_THAT(asked, ElementsAre());
}

TEST_F(Resolve, AsksForANameInLowerCase) {
  for (const char* host : {"Db-1.Test.", "_x.3com", "notlocalhost", "localhost.test"}) {
    EXPECT_EQ(must(ask(host)), *answer);
  }
  EXPECT_THAT(asked, ElementsAre("db-1.test.", "_x.3com", "notlocalhost", "localhost.test"));
}

TEST_F(Resolve, RefusesWhatIsNotANameWithoutAsking) {
  const std::string label(63, 'a');
  const std::string longest = label + '.' + label + '.' + label + '.' + label.substr(2);
  for (const std::string& host : std::vector<std::string>{
           "", ".", "a..b", ".a", "a..", "a b", "a/b", "a:80", "b\xc3\xbc.test", "[a.test]",
           std::string("a\0b", 3), "127.1", "1.2.3.256", "2130706433", "0X7f000001", label + 'a',
           longest + 'a'}) {
    EXPECT_EQ(cause_of(ask(host)), Errc::invalid_name) << host;
  }
  EXPECT_THAT(asked, ElementsAre());
  EXPECT_EQ(cause_of(ask(longest + '.')), no_error);
  EXPECT_EQ(cause_of(ask("a.test", Family::named)), std::errc::address_family_not_supported);
}

TEST_F(Resolve, AnErrorNamesTheHostAndTellsWhetherToTryAgain) {
  answer = Addresses();
  EXPECT_EQ(ask("a.test").error().message(), "resolve a.test: no such host");
  answer = std::unexpected(Error(Errc::lookup_unanswered));
  EXPECT_EQ(ask("a.test").error().message(),
            "resolve a.test: temporary failure in name resolution");
  EXPECT_THAT(ask("a\n").error().message(), testing::StartsWith("resolve a\\x0a: invalid host"));
}

TEST(SystemResolver, GivesEachAddressOnceWithItsPort) {
  const auto ask = [](const char* host, Family family) {
    return run(LookupPool::system().ask({.host = host, .port = 80, .family = family}));
  };
  EXPECT_THAT(must(ask("127.0.0.2", Family::none)), ElementsAre(at("127.0.0.2:80")));
  EXPECT_THAT(must(ask("127.0.0.2", Family::ipv4)), ElementsAre(at("127.0.0.2:80")));
  EXPECT_THAT(must(ask("::1", Family::ipv6)), ElementsAre(at("[::1]:80")));
}

TEST(HostsFile, ANameThatItPinsToOneFamilyGetsNoAddressOfTheOther) {
  const Address pinned = at("127.0.0.9:0");
  const Address from_name_server = at("[::9]:0");
  const auto ask = [&](const char* host, Family family) {
    std::istringstream file("# 127.0.0.9 retired\n\n127.0.0.9\tPinned.test  alias\r\n::1 x#remark");
    const auto system = [&](const std::string& /*host*/, Family asked) -> sys::HostAddresses {
      return Addresses{asked == Family::ipv6 ? from_name_server : pinned};
    };
    return detail::look_up_honouring(file, system, host, family).value();
  };
  for (const char* host : {"pinned.test", "alias", "x"}) {
    EXPECT_THAT(ask(host, Family::ipv6), ElementsAre()) << host;
    EXPECT_THAT(ask(host, Family::ipv4), ElementsAre(pinned)) << host;
  }
  for (const char* host : {"retired", "remark", "pinned", "other.test"}) {
    EXPECT_THAT(ask(host, Family::ipv6), ElementsAre(from_name_server)) << host;
  }
}

/// Stands for a system resolver that is stuck until it is released.
struct Gate {
  std::promise<void> release;
  std::shared_future<void> released = release.get_future().share();
  std::atomic<int> begun{0};
  std::atomic<int> ended{0};
};

std::shared_ptr<LookupPool> pool_behind(std::shared_ptr<Gate> gate, LookupPool::Limits limits) {
  const auto look_up = [gate](const std::string& host, Family /*family*/) -> sys::HostAddresses {
    ++gate->begun;
    std::shared_future(gate->released).wait();
    ++gate->ended;
    if (host == "busy") return std::unexpected(make_error_code(Errc::lookup_unanswered));
    return Addresses{at("127.0.0.9:0")};
  };
  return std::make_shared<LookupPool>(look_up, limits);
}

class StuckLookup : public testing::Test {
 protected:
  Job<Result<Addresses>> park(const char* host, std::uint16_t port = 80,
                              Family family = Family::ipv4) {
    return runtime.park(pool->ask({.host = host, .port = port, .family = family}));
  }

  [[nodiscard]] bool have_begun(int count) const {
    return eventually([&] { return gate->begun == count; });
  }

  std::shared_ptr<Gate> gate = std::make_shared<Gate>();
  std::shared_ptr<LookupPool> pool = pool_behind(gate, {.threads = 2, .waiting = 1});
  IoRuntime runtime{{.workers = 1, .scheduling = Scheduling::pinned}};
};

TEST_F(StuckLookup, HoldsUpNeitherItsTaskNorTheRuntimeAndItsLateAnswerIsHarmless) {
  EXPECT_EQ(cause_of(runtime.await(with_timeout(1ms, pool->ask({.host = "a"})))), Errc::timeout);
  auto cancelled = park("b");
  auto abandoned = park("b");
  ASSERT_TRUE(eventually([&] { return gate->begun > 0; }));
  cancelled.cancel();
  EXPECT_EQ(cause_of(wait(cancelled)), Errc::cancelled);
  runtime.shutdown();
  EXPECT_EQ(cause_of(wait(abandoned)), Errc::cancelled);

  pool.reset();
  gate->release.set_value();
  EXPECT_TRUE(eventually([&] { return gate->ended == gate->begun; }));
}

TEST_F(StuckLookup, IsSharedByThoseWhoAskTheSameAtOnce) {
  auto first = park("a", 1);
  ASSERT_TRUE(have_begun(1));
  first.cancel();
  EXPECT_EQ(cause_of(wait(first)), Errc::cancelled);
  auto second = park("a", 2);
  auto third = park("a", 3);
  auto other_family = park("a", 4, Family::ipv6);

  gate->release.set_value();
  EXPECT_THAT(must(wait(second)), ElementsAre(at("127.0.0.9:2")));
  EXPECT_THAT(must(wait(third)), ElementsAre(at("127.0.0.9:3")));
  EXPECT_EQ(cause_of(wait(other_family)), no_error);
  EXPECT_EQ(gate->begun, 2);

  EXPECT_EQ(cause_of(runtime.await(pool->ask({.host = "a", .family = Family::ipv4}))), no_error);
  EXPECT_EQ(gate->begun, 3) << "nothing is cached";
}

TEST_F(StuckLookup, TakesBoundedThreadsAndABoundedQueue) {
  auto first = park("a");
  auto second = park("busy");
  ASSERT_TRUE(have_begun(2));
  auto withdrawn = park("c");
  EXPECT_EQ(cause_of(runtime.await(pool->ask({.host = "d"}))), Errc::too_many_lookups);
  auto sharing = park("a");

  withdrawn.cancel();
  EXPECT_EQ(cause_of(wait(withdrawn)), Errc::cancelled);
  auto queued = park("d");
  EXPECT_EQ(gate->begun, 2);

  gate->release.set_value();
  EXPECT_EQ(cause_of(wait(second)), Errc::lookup_unanswered);
  for (auto* job : {&first, &sharing, &queued}) EXPECT_EQ(cause_of(wait(*job)), no_error);
  EXPECT_EQ(gate->begun, 3) << "the one that was withdrawn never began";
}

TEST_F(StuckLookup, AnswersThatRaceTheirTimeoutsLeaveNothingQueued) {
  gate->release.set_value();
  for (int round = 0; round < 500; ++round) {
    const auto found = runtime.await(with_timeout(1us * (round % 50), pool->ask({.host = "a"})));
    ASSERT_TRUE(found || found.error() == Errc::timeout) << found.error();
  }
  EXPECT_EQ(cause_of(runtime.await(pool->ask({.host = "a"}))), no_error);
}

[[noreturn]] void exit_beside_a_stuck_lookup() {
  const auto gate = std::make_shared<Gate>();
  const auto pool = pool_behind(gate, {});
  go(pool->ask({.host = "a"}));
  std::exit(eventually([&] { return gate->begun == 1; }) ? 0 : 1);  // NOLINT(concurrency-mt-unsafe)
}

TEST(StuckLookupDeathTest, DoesNotHoldUpExit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_beside_a_stuck_lookup(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace netpark::test
