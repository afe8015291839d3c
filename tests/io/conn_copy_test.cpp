// A proxy between two connections: near <-> far, the proxy, onward.near <-> onward.far.

#include <cstdint>
#include <string>

#include <netpark/io/copy.hpp>
#include <netpark/io/pipe.hpp>

#include "io/conn_contract.hpp"
#include "io/stream.hpp"

namespace netpark::test {
namespace {

Task<> write_and_end(Conn conn, std::string bytes) {
  must(co_await conn.write(bytes));
  must(conn.close_write());
}

TEST_P(ConnContract, ACopyStartsWithTheInboxAndPassesTheEndOn) {
  const ConnPair onward = runtime.await(connect());
  auto writing = runtime.go(write_and_end(near, "first line\n" + flood));
  EXPECT_EQ(text_of(runtime.await(far.read_until("\n"))), "first line\n");
  must(wait(onward.near.enqueue("header")));
  auto copying = runtime.go(copy(far, onward.near));

  EXPECT_TRUE(runtime.await(read_to_end(onward.far)) == "header" + flood);
  EXPECT_EQ(must(wait(copying)), flood.size());
  wait(writing);
  must(runtime.await(onward.far.write("still open")));
  EXPECT_EQ(runtime.await(read_exactly(onward.near, 10)), "still open");
}

TEST_P(ConnContract, ACopyCrossesToAnotherTransportAndBack) {
  const ConnPair onward = runtime.await(connect());
  const std::pair<Conn, Conn> middle = pipe();
  auto writing = runtime.go(write_and_end(near, flood));
  auto in = runtime.go(copy(far, middle.first));
  auto out = runtime.go(copy(middle.second, onward.near));
  EXPECT_TRUE(runtime.await(read_to_end(onward.far)) == flood);
  EXPECT_EQ(must(wait(in)), flood.size());
  EXPECT_EQ(must(wait(out)), flood.size());
  wait(writing);
}

TEST_P(ConnContract, ACopyThatIsCutOffWhileWritingSaysHowMuchWent) {
  const std::string bytes = flood + flood + flood;
  for (const Errc cause : {Errc::timeout, Errc::cancelled, Errc::closed}) {
    const ConnPair inward = runtime.await(connect());
    const ConnPair onward = runtime.await(connect());
    auto writing = runtime.go(inward.near.write(bytes));
    auto copying = runtime.go(copy(inward.far, onward.near));
    std::string arrived = runtime.await(read_exactly(onward.far, flood.size()));
    if (cause == Errc::timeout) onward.near.set_write_deadline(1ms);
    if (cause == Errc::cancelled) copying.cancel();
    if (cause == Errc::closed) onward.near.close();
    const Result<std::uint64_t> copied = wait(copying);
    writing.cancel();
    (void)wait(writing);

    ASSERT_EQ(cause_of(copied), cause);
    onward.near.close();
    arrived += runtime.await(read_to_end(onward.far));
    EXPECT_TRUE(arrived == bytes.substr(0, copied.error().transferred()));
  }
}

TEST_P(ConnContract, ACopyShowsProgressAndHeedsTheReadDeadline) {
  const ConnPair onward = runtime.await(connect());
  auto copying = runtime.go(copy(far, onward.near));
  for (int round = 0; round < 3; ++round) {
    const std::uint32_t read = detail::stream_of(far)->progress();
    const std::uint32_t written = detail::stream_of(onward.near)->progress();
    auto writing = runtime.go(near.write(flood));
    EXPECT_TRUE(runtime.await(read_exactly(onward.far, flood.size())) == flood);
    must(wait(writing));
    EXPECT_NE(detail::stream_of(far)->progress(), read);
    EXPECT_NE(detail::stream_of(onward.near)->progress(), written);
  }
  far.set_read_deadline(1ms);
  const Result<std::uint64_t> copied = wait(copying);
  ASSERT_EQ(cause_of(copied), Errc::timeout);
  EXPECT_EQ(copied.error().transferred(), 3 * flood.size());
  far.set_read_deadline({});
  expect_usable();
}

TEST_P(ConnContract, ARelayCarriesSmallAndLargeAndAReplyAfterAHalfClose) {
  const ConnPair onward = runtime.await(connect());
  auto relaying = runtime.go(relay(far, onward.near));
  auto echoing = runtime.go([&]() -> Task<> {
    co_await echo(onward.far);
    co_await write_and_end(onward.far, "bye");
  });
  auto writing = runtime.go(near.write(flood));
  EXPECT_TRUE(runtime.await(read_exactly(near, flood.size())) == flood);
  must(wait(writing));
  EXPECT_EQ(runtime.await(ping(near, 20, 64)), 20);
  must(near.close_write());
  EXPECT_EQ(runtime.await(read_to_end(near)), "bye");
  wait(echoing);

  const Relayed relayed = must(wait(relaying));
  EXPECT_EQ(relayed.first_to_second, flood.size() + std::size_t{20} * 64);
  EXPECT_EQ(relayed.second_to_first, relayed.first_to_second + 3);
  EXPECT_EQ(cause_of(wait(far.read())), Errc::closed);
}

}  // namespace
}  // namespace netpark::test
