// The race on a virtual clock, with scripted answers and attempts: no socket is opened.

#include "net/happy_eyeballs.hpp"

#include <map>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <netpark/io/pipe.hpp>

#include "support/io_harness.hpp"
#include "support/runtime_helpers.hpp"

namespace netpark::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;
using testing::ElementsAre;
using Family = Address::Family;

constexpr milliseconds never = milliseconds::max();

// Addresses that are set aside for examples.
Address v4(std::uint8_t number) { return {Address::Ipv4{192, 0, 2, number}, 80}; }
Address v6(std::uint8_t number) {
  return {Address::Ipv6{0x20, 1, 0xd, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, number}, 80};
}

using Start = std::pair<Address, int>;  // In milliseconds.

class HappyEyeballs : public testing::Test {
 protected:
  struct Answer {
    milliseconds after{};
    Result<Addresses> addresses = Addresses();
  };
  struct Attempt {
    milliseconds after = never;
    std::errc failure{};
  };

  /// When the dial ended, in milliseconds, and how.
  std::string race(milliseconds limit = 1h) {
    starts.clear();
    return testing_runtime::simulate([&]() -> Task<std::string> {
      start_ = Clock::now();
      const auto resolver = [this](NameQuery query) { return answer(query.family); };
      const auto connect = [this](const Address& address) { return attempt(address); };
      const detail::RacePlan plan{"a.test", 80, {Family::ipv6, Family::ipv4}, resolver, connect};
      const Result<Conn> conn = co_await with_timeout(limit, detail::race_to_connect(plan));
      const std::string end = std::to_string(elapsed()) + ": ";
      EXPECT_EQ(under_way_, 0);
      const std::string winner = co_await only_open_connection();
      EXPECT_EQ(winner.empty(), !conn);
      co_return end + (conn ? winner : conn.error().message());
    });
  }

  Answer aaaa;
  Answer a;
  std::map<Address, Attempt> attempts;
  std::vector<Start> starts;

 private:
  [[nodiscard]] int elapsed() const { return static_cast<int>((Clock::now() - start_) / 1ms); }

  Task<Result<void>> take(milliseconds time) {
    ++under_way_;
    Result<void> slept = co_await sleep(time);
    --under_way_;
    co_return slept;
  }

  Task<Result<Addresses>> answer(Family family) {
    const Answer& script = family == Family::ipv6 ? aaaa : a;
    const Result<void> waited = co_await take(script.after);
    co_return waited ? script.addresses : std::unexpected(waited.error());
  }

  Task<Result<Conn>> attempt(Address address) {
    starts.emplace_back(address, elapsed());
    const Attempt script = attempts[address];
    const Result<void> waited = co_await take(script.after);
    if (!waited) co_return std::unexpected(waited.error());
    if (script.failure != std::errc()) co_return std::unexpected(Error(script.failure));
    const std::pair<Conn, Conn> ends = pipe();
    far_ends_.emplace(address, ends.second);
    co_return ends.first;
  }

  Task<std::string> only_open_connection() {
    const std::map<Address, Conn> far_ends = std::exchange(far_ends_, {});
    std::string open;
    for (const auto& far_end : far_ends) {
      const Result<Buffer> chunk = co_await with_timeout(1ms, far_end.second.read());
      if (cause_of(chunk) == Errc::eof) continue;
      EXPECT_EQ(open, "") << "a loser was left open";
      open = far_end.first.host();
    }
    co_return open;
  }

  Clock::time_point start_;
  int under_way_ = 0;
  std::map<Address, Conn> far_ends_;
};

TEST_F(HappyEyeballs, Ipv6GoesAtOnceWithoutWaitingForTheOtherAnswer) {
  aaaa = {10ms, Addresses{v6(1)}};
  a = {never};
  attempts[v6(1)] = {5ms};
  EXPECT_EQ(race(), "15: 2001:db8::1");
}

TEST_F(HappyEyeballs, Ipv4WaitsForTheOtherAnswerButOnlyForTheResolutionDelay) {
  a = {10ms, Addresses{v4(1)}};
  attempts = {{v4(1), {0ms}}, {v6(1), {0ms}}};
  aaaa = {59ms, Addresses{v6(1)}};
  EXPECT_EQ(race(), "59: 2001:db8::1");
  aaaa = {20ms, std::unexpected(Error(Errc::host_not_found))};
  EXPECT_EQ(race(), "20: 192.0.2.1");
  aaaa = {5ms, std::unexpected(Error(Errc::lookup_unanswered))};
  EXPECT_EQ(race(), "10: 192.0.2.1");
  aaaa = {never};
  EXPECT_EQ(race(), "60: 192.0.2.1");
}

TEST_F(HappyEyeballs, DeadIpv6CostsOneAttemptDelay) {
  aaaa = {0ms, Addresses{v6(1), v6(2), v6(3)}};
  a = {0ms, Addresses{v4(1)}};
  attempts[v4(1)] = {1ms};
  EXPECT_EQ(race(), "251: 192.0.2.1");
}

TEST_F(HappyEyeballs, FamiliesTakeTurnsAndAnEarlyAttemptCanStillWin) {
  aaaa = {0ms, Addresses{v6(1), v6(2)}};
  a = {0ms, Addresses{v4(1), v4(2), v4(3)}};
  attempts[v6(1)] = {3s};
  EXPECT_EQ(race(), "3000: 2001:db8::1");
  EXPECT_THAT(starts, ElementsAre(Start(v6(1), 0), Start(v4(1), 250), Start(v6(2), 500),
                                  Start(v4(2), 750), Start(v4(3), 1000)));
}

TEST_F(HappyEyeballs, AFailureStartsTheNextAttemptAtOnce) {
  aaaa = {0ms, Addresses{v6(1), v6(2)}};
  a = {0ms, Addresses{v4(1)}};
  attempts = {{v6(1), {7ms, std::errc::connection_refused}}, {v6(2), {0ms}}};
  EXPECT_EQ(race(), "257: 2001:db8::2");
  EXPECT_THAT(starts, ElementsAre(Start(v6(1), 0), Start(v4(1), 7), Start(v6(2), 257)));
}

TEST_F(HappyEyeballs, ALateAnswerJoinsInAtItsTurn) {
  a = {0ms, Addresses{v4(1), v4(2)}};
  aaaa = {100ms, Addresses{v6(1)}};
  attempts[v4(2)] = {0ms};
  EXPECT_EQ(race(), "550: 192.0.2.2");
  EXPECT_THAT(starts, ElementsAre(Start(v4(1), 50), Start(v6(1), 300), Start(v4(2), 550)));
}

TEST_F(HappyEyeballs, ALateAnswerIsAwaitedWhenAllElseHasFailed) {
  aaaa = {0ms, Addresses{v6(1)}};
  a = {4s, Addresses{v4(1)}};
  attempts = {{v6(1), {0ms, std::errc::network_unreachable}}, {v4(1), {0ms}}};
  EXPECT_EQ(race(), "4000: 192.0.2.1");
}

TEST_F(HappyEyeballs, OfTwoThatConnectTogetherOneIsClosed) {
  aaaa = {0ms, Addresses{v6(1)}};
  a = {0ms, Addresses{v4(1)}};
  attempts = {{v6(1), {300ms}}, {v4(1), {50ms}}};
  EXPECT_THAT(race(), testing::AnyOf("300: 2001:db8::1", "300: 192.0.2.1"));
}

TEST_F(HappyEyeballs, TheErrorIsTheMostTellingOne) {
  EXPECT_EQ(race(), "0: dial a.test: no such host");

  aaaa = {0ms, Addresses{v6(1)}};
  attempts[v6(1)] = {0ms, std::errc::network_unreachable};
  EXPECT_THAT(race(), testing::StartsWith("0: dial a.test ([2001:db8::1]:80): "));

  a = {1ms, std::unexpected(Error(Errc::lookup_unanswered))};
  EXPECT_EQ(race(), "1: dial a.test: temporary failure in name resolution");

  a = {1ms, Addresses{v4(1), v4(2)}};
  attempts[v4(1)] = {1ms, std::errc::connection_refused};
  attempts[v4(2)] = {1ms, std::errc::host_unreachable};
  EXPECT_EQ(race(), "3: dial a.test (192.0.2.1:80): connection refused");
}

TEST_F(HappyEyeballs, ATimeoutEndsEverythingAndNamesWhatWasStillBeingTried) {
  aaaa = a = {never};
  EXPECT_EQ(race(1s), "1000: dial a.test: timed out");
  a = {0ms, Addresses{v4(1), v4(2), v4(3)}};
  attempts[v4(1)] = {0ms, std::errc::connection_refused};
  EXPECT_EQ(race(1s), "1000: dial a.test (192.0.2.2:80): timed out");
  EXPECT_EQ(race(20ms), "20: dial a.test: timed out");
}

TEST_F(HappyEyeballs, RepeatsAndSinkholesAreSkippedAndTheRestIsBounded) {
  aaaa = {0ms, Addresses{Address(Address::Ipv6{}, 80)}};
  a = {0ms, Addresses{Address(Address::Ipv4{}, 80)}};
  EXPECT_EQ(race(), "0: dial a.test: no such host");

  for (std::uint8_t number = 0; number < 100; ++number) a.addresses->push_back(v4(number / 2));
  (void)race();
  ASSERT_EQ(starts.size(), detail::most_addresses_of_a_family);
  EXPECT_EQ(starts.back().first, v4(31));
}

TEST_F(HappyEyeballs, ItConnectsExactlyIfSomeAddressWorks) {
  std::mt19937 random(1);
  const auto below = [&random](unsigned limit) { return random() % limit; };
  for (int round = 0; round < 200; ++round) {
    bool one_works = false;
    for (const auto& [answer, make] : {std::pair(&aaaa, &v6), std::pair(&a, &v4)}) {
      *answer = {milliseconds(25 * below(20))};
      for (auto count = static_cast<std::uint8_t>(below(4)); count != 0; --count) {
        const bool works = below(3) == 0;
        answer->addresses->push_back(make(count));
        attempts[make(count)] = {milliseconds(50 * below(12)),
                                 works ? std::errc() : std::errc::connection_refused};
        one_works = one_works || works;
      }
    }
    EXPECT_EQ(race().contains("dial"), !one_works) << "round " << round;
    const std::map<Address, int> different(starts.begin(), starts.end());
    EXPECT_EQ(different.size(), starts.size()) << "round " << round;
  }
}

}  // namespace
}  // namespace netpark::test
