// Reads as branches of `select` and `try_select`.

#include <array>
#include <span>
#include <string>

#include <netpark/runtime/sleep.hpp>
#include <netpark/sync/channel.hpp>
#include <netpark/sync/select.hpp>

#include "io/conn_contract.hpp"

namespace netpark::test {
namespace {

TEST_P(ConnContract, AReadThatLosesASelectTakesNothingAndOneThatWinsDelivers) {
  const Channel<int> channel;
  auto selecting = runtime.park(select(near.read(), channel.receive()));
  must(wait(channel.send(1)));
  EXPECT_EQ(wait(selecting).index(), 1U);
  expect_usable();

  selecting = runtime.park(select(near.read(), channel.receive()));
  must(runtime.await(far.write("won")));
  EXPECT_EQ(text_of(std::get<0>(wait(selecting))), "won");
}

TEST_P(ConnContract, AReadInASelectWinsWithItsError) {
  const Channel<int> quiet;
  const auto cause_after = [&](const std::function<void()>& disturb) {
    auto selecting = runtime.park(select(near.read(), quiet.receive()));
    disturb();
    return cause_of(std::get<0>(wait(selecting)));
  };
  EXPECT_EQ(cause_after([&] { near.set_read_deadline(1ms); }), Errc::timeout);
  near.set_read_deadline({});
  EXPECT_EQ(cause_after([&] { far.close(); }), Errc::eof);

  const ConnPair pair = runtime.await(connect());
  near = pair.near;
  EXPECT_EQ(cause_after([&] { near.close(); }), Errc::closed);
}

TEST_P(ConnContract, AResetSurvivesLosingASelect) {
  near.abort();
  const auto first = runtime.await(select(far.read(), far.read()));
  EXPECT_EQ(cause_of(first.index() == 0 ? std::get<0>(first) : std::get<1>(first)), reset());
  EXPECT_EQ(cause_of(runtime.await(far.read())), reset());
}

TEST_P(ConnContract, TrySelectSeesBytesThatNoEventHasAnnounced) {
  for (int round = 0; round < 3; ++round) {
    EXPECT_FALSE(runtime.await(try_select(near.read())));
    must(runtime.await(far.write("now")));
    // Only the kernel's own delivery can be late; no wait on `near` helps it along.
    EXPECT_TRUE(eventually([this] {
      const auto ready = runtime.await(try_select(near.read()));
      return ready && text_of(std::get<0>(*ready)) == "now";
    }));
  }
}

/// Reads `size` bytes in all, through selects whose two branches share their memory.
Task<std::array<std::string, 2>> read_from_either(Conn left, Conn right, std::size_t size) {
  std::array<std::string, 2> received;
  for (std::array<char, 1000> shared{}; size > 0;) {
    const auto first = co_await select(left.read(shared), right.read(shared));
    const std::size_t count = must(first.index() == 0 ? std::get<0>(first) : std::get<1>(first));
    received[left == right ? 0 : first.index()].append(shared.data(), count);
    size -= count;
  }
  co_return received;
}

TEST_P(ConnContract, TwoBranchesMayShareOneSpan) {
  const ConnPair other = runtime.await(connect());
  const std::string_view left = std::string_view(flood).substr(0, 200'000);
  const std::string_view right = std::string_view(flood).substr(200'000, 200'000);
  runtime.go(far.write(left));
  runtime.go(other.far.write(right));
  const auto received = runtime.await(read_from_either(near, other.near, 400'000));
  EXPECT_TRUE(received[0] == left);
  EXPECT_TRUE(received[1] == right);
}

TEST_P(ConnContract, TwoBranchesMayReadOneConnection) {
  const std::string_view sent = std::string_view(flood).substr(0, 200'000);
  runtime.go(far.write(sent));
  EXPECT_TRUE(runtime.await(read_from_either(near, near, sent.size()))[0] == sent);
}

struct Contest {
  std::string received;
  int lost = 0;
};

Task<Contest> read_beside_a_ready_channel(Conn conn, std::size_t size) {
  const Channel<int> always_ready;
  always_ready.close();
  Contest contest;
  for (std::array<char, 1> byte{}; contest.received.size() < size;) {
    const auto first = co_await select(conn.read(byte), always_ready.receive());
    if (first.index() == 0) {
      contest.received.append(byte.data(), must(std::get<0>(first)));
    } else {
      ++contest.lost;
    }
  }
  co_return contest;
}

TEST_P(ConnContract, AReadAndAnAlwaysReadyChannelTakeTurns) {
  const std::string sent = flood.substr(0, 500);
  must(runtime.await(far.write(sent)));
  must(runtime.await(near.readable()));
  const Contest contest = runtime.await(read_beside_a_ready_channel(near, sent.size()));
  EXPECT_TRUE(contest.received == sent);
  // A fair coin gives 500, with a standard deviation of 32.
  EXPECT_GT(contest.lost, 250);
  EXPECT_LT(contest.lost, 1000);
}

TEST_P(ConnContract, AnAlwaysReadyChannelDoesNotHideBytesThatComeLater) {
  auto reading = runtime.go(read_beside_a_ready_channel(near, 4));
  for (const char* piece : {"la", "te"}) must(runtime.await(far.write(piece)));
  EXPECT_EQ(wait(reading).received, "late");
}

Task<> echo_beside_a_restless_timer(Conn conn) {
  for (int round = 0;; ++round) {
    const auto first = co_await select(conn.read(), sleep(1us * (round % 40)));
    const Result<Buffer>* chunk = std::get_if<0>(&first);
    if (chunk == nullptr) continue;
    if (!*chunk) co_return;
    must(co_await conn.write(**chunk));
  }
}

TEST_P(ConnContract, AReadThatRacesAnotherBranchSeesEachByteOnce) {
  auto echoing = runtime.go(echo_beside_a_restless_timer(far));
  EXPECT_EQ(wait(ping(near, 200, 8)), 200);
  near.close();
  wait(echoing);
}

}  // namespace
}  // namespace netpark::test
