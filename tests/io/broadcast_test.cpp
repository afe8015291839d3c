#include <netpark/io/broadcast.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include <netpark/base/buffer_pool.hpp>
#include <netpark/io/pipe.hpp>

#include "support/io_harness.hpp"
#include "support/runtime_helpers.hpp"

namespace netpark::test {
namespace {

using testing_runtime::let_others_run;
using testing_runtime::simulate;

struct Listening {
  explicit Listening(const Broadcast& room) : Listening(room, pipe()) {}
  Listening(const Broadcast& room, std::pair<Conn, Conn> ends)
      : ours(std::move(ends.first)), theirs(std::move(ends.second)), member(room.join(ours)) {}

  Conn ours;
  Conn theirs;
  Broadcast::Member member;
};

std::string numbered(std::size_t number) { return std::to_string(number) + std::string(1000, ' '); }

Task<std::vector<std::size_t>> read_numbers(Conn conn) {
  std::vector<std::size_t> numbers;
  while (const auto line = co_await conn.read_frame(line_frames)) {
    numbers.push_back(std::stoul(std::string(line->view())));
    EXPECT_EQ(line->view(), numbered(numbers.back()));
  }
  co_return numbers;
}

TEST(Broadcast, ReachesThoseWhoAreMembersWhenItIsPublished) {
  simulate([]() -> Task<> {
    const Broadcast room;
    EXPECT_EQ(room.publish("nobody "), 0U);
    Listening early(room);
    EXPECT_EQ(room.publish("one "), 1U);
    Listening late(room);
    must(early.ours.try_write("private "));
    EXPECT_EQ(room.publish("two "), 2U);
    EXPECT_EQ(room.publish("three ", &late.member), 1U);
    early.member.leave();
    EXPECT_EQ(must(room.publish_frame(line_frames, "four")), 1U);
    EXPECT_EQ(cause_of(room.publish_frame(line_frames, "\n")), Errc::invalid_frame);
    early.ours.close();
    late.ours = {};  // Being a member does not keep it open.
    EXPECT_EQ(room.publish("five"), 0U);
    EXPECT_EQ(room.size(), 1U);
    EXPECT_EQ(co_await read_to_end(early.theirs), "one private two three ");
    EXPECT_EQ(co_await read_to_end(late.theirs), "two four\n");
  });
}

TEST(Broadcast, MembersShareTheMemoryOfABurst) {
  simulate([]() -> Task<> {
    const Broadcast room;
    std::vector<Listening> members;
    while (members.size() < 200) members.emplace_back(room);
    for (int count = 0; count < 10; ++count) room.publish("0123456789");
    EXPECT_EQ(buffer_pool_stats().buffers_in_use, 1U);
    for (const Listening& each : members) EXPECT_EQ(must(co_await each.theirs.read()).size(), 100U);
  });
}

struct Outcome {
  std::vector<std::size_t> healthy;
  std::vector<std::size_t> slow;
  std::size_t missed = 0;
};

constexpr std::size_t published = 500;
constexpr std::size_t farewell = 9999;

/// One member reads nothing until all is published.
Task<Outcome> beside_a_stalled_member(SlowMember policy) {
  const Broadcast room({policy, 20'000, Buffer::copy_of(numbered(farewell) + '\n')});
  const Listening healthy(room);
  const Listening slow(room);
  auto reading = go(read_numbers(healthy.theirs));
  for (std::size_t number = 0; number < published; ++number) {
    must(room.publish_frame(line_frames, numbered(number)));
    EXPECT_LT(slow.ours.queued_bytes(), 24'000U);
    co_await let_others_run();
  }
  healthy.ours.close();
  slow.ours.close();
  Outcome outcome{.missed = slow.member.missed()};
  outcome.healthy = co_await reading;
  outcome.slow = co_await read_numbers(slow.theirs);
  EXPECT_EQ(outcome.healthy.size(), published);
  EXPECT_EQ(healthy.member.missed(), 0U);
  EXPECT_TRUE(std::ranges::is_sorted(outcome.slow));
  co_return outcome;
}

TEST(Broadcast, ASlowMemberGetsAnUnbrokenPrefixAndTheFarewell) {
  Outcome outcome = simulate(beside_a_stalled_member(SlowMember::disconnect));
  EXPECT_EQ(outcome.missed, 1U);
  EXPECT_EQ(outcome.slow.back(), farewell);
  outcome.slow.pop_back();
  EXPECT_EQ(outcome.slow.back(), outcome.slow.size() - 1);
  EXPECT_LT(outcome.slow.size(), 100U);
}

TEST(Broadcast, DroppingTheOldestKeepsAFullBacklogOfTheNewest) {
  const Outcome outcome = simulate(beside_a_stalled_member(SlowMember::drop_oldest));
  EXPECT_EQ(outcome.missed + outcome.slow.size(), published);
  EXPECT_EQ(outcome.slow.end()[-18], published - 18);
}

TEST(Broadcast, KeepingTheLatestEmptiesTheBacklog) {
  const Outcome outcome = simulate(beside_a_stalled_member(SlowMember::keep_latest));
  EXPECT_EQ(outcome.missed + outcome.slow.size(), published);
  EXPECT_EQ(outcome.slow.back(), published - 1);
  EXPECT_NE(outcome.slow.end()[-18], published - 18);
}

TEST(Broadcast, WhatAPeerHasTakenOfALongSendNoLongerCounts) {
  simulate([]() -> Task<> {
    const std::string large = noise(100'000);
    const Broadcast room({.backlog = 8 * large.size()});
    const Listening only(room);
    for (int count = 0; count < 8; ++count) room.publish(large);
    must(co_await only.theirs.read_exact(7 * large.size()));
    for (int count = 0; count < 6; ++count) EXPECT_EQ(room.publish(large), 1U);
  });
}

TEST(Broadcast, OldMessagesGiveWayThoughAWriterWaitsBehindThem) {
  simulate([]() -> Task<> {
    const Broadcast room({SlowMember::keep_latest, 20'000});
    const Listening slow(room);
    const auto publish = [&room](std::size_t first, std::size_t count) -> Task<> {
      for (std::size_t number = first; number < first + count; ++number) {
        must(room.publish_frame(line_frames, numbered(number)));
        co_await let_others_run();
      }
    };
    co_await publish(0, 80);
    go(slow.ours.flush());
    co_await let_others_run();
    co_await publish(80, 10);
    slow.ours.close();
    const std::vector<std::size_t> seen = co_await read_numbers(slow.theirs);
    EXPECT_EQ(std::ranges::count(seen, 79U), 0);
    EXPECT_EQ(seen.back(), 89U);
  });
}

TEST(Broadcast, TinyMessagesForAStalledMemberTakeMemoryInProportion) {
  simulate([]() -> Task<> {
    const Broadcast room;
    std::vector<Listening> members;
    while (members.size() < 100) members.emplace_back(room);
    for (Listening& other : std::span(members).subspan(1)) other.ours.close();
    const Listening& stalled = members.front();
    must(stalled.ours.try_write(noise(100'000)));
    co_await let_others_run();
    const std::size_t before = buffer_pool_stats().bytes_in_use;
    for (int round = 0; round < 1000; ++round) {
      must(stalled.ours.try_write("a"));
      room.publish("b");
      for (int count = 0; count < 5; ++count)
        room.publish(numbered(0).substr(0, 700), &stalled.member);
    }
    EXPECT_LT(buffer_pool_stats().bytes_in_use - before, 100'000U);
    stalled.ours.abort();
  });
}

TEST(Broadcast, AMessageLargerThanTheBacklogDisconnectsNobody) {
  simulate([]() -> Task<> {
    const Broadcast room({.backlog = 100});
    const Listening only(room);
    const std::string large = noise(flood_size);
    room.publish(large);
    room.publish("after");
    only.ours.close();
    EXPECT_TRUE(co_await read_to_end(only.theirs) == large + "after");
  });
}

TEST(Broadcast, EveryMemberSeesOneOrderWhilePublishersAndJoinersRace) {
  constexpr std::size_t each = 40;
  IoRuntime runtime(testing_runtime::pinned(2));
  const Broadcast room;
  const Listener listener = must(listen("127.0.0.1:0"));
  std::vector<Listening> members;
  std::vector<Job<std::vector<std::size_t>>> readers;
  while (members.size() < 140) {
    ConnPair pair = runtime.await(connect_to(listener));
    readers.push_back(runtime.go(read_numbers(pair.far)));
    members.emplace_back(room, std::pair(pair.near, pair.far));
  }
  const auto publish_from = [&room](std::size_t first) -> Task<> {
    for (std::size_t number = first; number < first + each; ++number) {
      const Listening passing(room);
      must(room.publish_frame(line_frames, numbered(number)));
      must(co_await yield());
    }
  };
  auto left = runtime.go_on(0, publish_from(0));
  auto right = runtime.go_on(1, publish_from(each));
  wait(publish_from(2 * each));
  wait(left);
  wait(right);
  for (const Listening& member : members) member.ours.close();

  const std::vector<std::size_t> order = wait(readers.back());
  EXPECT_EQ(order.size(), 3 * each);
  readers.pop_back();
  for (auto& reader : readers) EXPECT_EQ(wait(reader), order);
}

TEST(Broadcast, EachOfTwoDropsOnlyItsOwnMessagesForASlowMember) {
  simulate([]() -> Task<> {
    const Broadcast even({.slow = SlowMember::drop_oldest, .backlog = 50'000});
    const Broadcast odd({.slow = SlowMember::keep_latest, .backlog = 50'000});
    Listening slow(even);
    const Broadcast::Member also = odd.join(slow.ours);
    constexpr std::size_t messages = 600;
    for (std::size_t number = 0; number < messages; ++number) {
      must((number % 2 == 0 ? even : odd).publish_frame(line_frames, numbered(number)));
      co_await let_others_run();
    }
    slow.ours.close();
    const std::vector<std::size_t> got = co_await read_numbers(slow.theirs);
    const auto odd_count = static_cast<std::size_t>(
        std::ranges::count(got, 1U, [](std::size_t number) { return number % 2; }));
    EXPECT_TRUE(std::ranges::is_sorted(got));
    EXPECT_EQ(got.back(), messages - 1);
    EXPECT_EQ(odd_count + also.missed(), messages / 2);

    slow.member.leave();
    const Broadcast::Member moved = std::move(slow.member);
    EXPECT_GT(moved.missed(), 0U);
    EXPECT_EQ(got.size() - odd_count + moved.missed(), messages / 2);
  });
}

}  // namespace
}  // namespace netpark::test
