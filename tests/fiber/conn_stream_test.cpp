#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <utility>

#include <netpark/fiber.hpp>

namespace netpark {
namespace {

using namespace std::chrono_literals;

/// The tests run on a plain thread, unless they start a fiber.
class ConnStreamTest : public testing::Test {
 protected:
  void peer_says(std::string_view text) const { ASSERT_TRUE(wait(peer_.write(text))); }
  [[nodiscard]] std::string peer_hears() const {
    return std::string(wait(peer_.read()).value().view());
  }

  const std::pair<Conn, Conn> ends_ = pipe();
  const Conn& peer_ = ends_.second;
  ConnStream stream_{ends_.first};
};

std::string read_to_end(std::istream& stream) {
  std::string text;
  for (char character = 0; stream.get(character);) text += character;
  return text;
}

TEST_F(ConnStreamTest, ParsesAcrossChunks) {
  peer_says("12");
  ASSERT_EQ(stream_.peek(), '1');
  peer_says("34 w\xffrd\n");
  int number = 0;
  std::string word;
  EXPECT_TRUE(stream_ >> number >> word);
  EXPECT_EQ(number, 1234);
  EXPECT_EQ(word, "w\xffrd");
  EXPECT_FALSE(stream_.error());
}

TEST_F(ConnStreamTest, GathersOutputUntilAFlush) {
  stream_ << "one " << 2 << '\xff';
  EXPECT_FALSE(wait(with_timeout(1ms, peer_.readable())));
  EXPECT_TRUE(stream_.flush());
  EXPECT_EQ(peer_hears(), "one 2\xff");
}

TEST_F(ConnStreamTest, FlushesBeforeItWaitsToRead) {
  auto asker = go_fiber([&] {
    stream_ << "name?";
    return read_to_end(stream_);
  });
  EXPECT_EQ(peer_hears(), "name?");
  peer_says("Ada");
  peer_.close();
  EXPECT_EQ(wait(asker), "Ada");
}

TEST_F(ConnStreamTest, FlushesWhenDestroyed) {
  ConnStream(ends_.first) << "bye";
  EXPECT_EQ(peer_hears(), "bye");
}

TEST_F(ConnStreamTest, KeepsSmallAndLargeWritesInOrderUnderBackPressure) {
  std::string expected;
  auto reader = go_fiber([&] {
    ConnStream stream(peer_);
    return read_to_end(stream);
  });
  char letter = 'a';
  for (const std::size_t size : {1U, 16383U, 1U, 16384U, 9000U, 9000U, 300'000U, 5U}) {
    const std::string piece(size, letter++);
    stream_ << piece;
    expected += piece;
  }
  EXPECT_TRUE(stream_.flush());
  stream_.conn().close();
  EXPECT_TRUE(wait(reader) == expected);
}

TEST_F(ConnStreamTest, HoldsNoBufferWhileItWaitsForInput) {
  const auto body = [&] {
    const auto before = buffer_pool_stats().bytes_in_use;
    auto echo = go_fiber([&] {
      for (std::string line; std::getline(stream_, line);) stream_ << line;
    });
    peer_says("hello\n");
    EXPECT_EQ(peer_hears(), "hello");
    EXPECT_TRUE(wait(sleep(1s)));
    EXPECT_EQ(buffer_pool_stats().bytes_in_use, before);
    peer_.close();
    wait(echo);
  };
  run(fiber(body), {.virtual_clock = true});
}

TEST_F(ConnStreamTest, UngetsOneCharacterAcrossChunks) {
  peer_says("a");
  ASSERT_EQ(stream_.get(), 'a');
  peer_says("bc");
  ASSERT_EQ(stream_.peek(), 'b');
  EXPECT_EQ(stream_.rdbuf()->sputbackc('x'), EOF);
  EXPECT_TRUE(stream_.unget());
  EXPECT_EQ(stream_.rdbuf()->sungetc(), EOF);
  peer_.close();
  EXPECT_EQ(read_to_end(stream_), "abc");
}

TEST_F(ConnStreamTest, NamesTheEndOfTheStream) {
  peer_.close();
  EXPECT_EQ(stream_.get(), EOF);
  EXPECT_TRUE(stream_.eof());
  EXPECT_EQ(stream_.error(), Errc::eof);
}

TEST_F(ConnStreamTest, ReadsOnAfterATimeout) {
  stream_.conn().set_read_deadline(1ms);
  EXPECT_EQ(stream_.get(), EOF);
  EXPECT_EQ(stream_.error(), Errc::timeout);
  stream_.conn().set_read_deadline({});
  stream_.clear();
  peer_says("x");
  EXPECT_EQ(stream_.get(), 'x');
}

TEST_F(ConnStreamTest, NamesCancellation) {
  auto reader = go_fiber([&] { return stream_.get(); });
  reader.cancel();
  EXPECT_EQ(wait(reader), EOF);
  EXPECT_EQ(stream_.error(), Errc::cancelled);
}

TEST_F(ConnStreamTest, WritesNothingMoreAfterAFailedWrite) {
  stream_.conn().set_write_deadline(0s);
  EXPECT_TRUE((stream_ << "lost" << std::flush).bad());
  EXPECT_EQ(stream_.error(), Errc::timeout);
  stream_.conn().set_write_deadline({});
  stream_.clear();
  EXPECT_TRUE((stream_ << "after a hole" << std::flush).bad());

  stream_.clear();
  peer_says("x");
  EXPECT_EQ(stream_.get(), 'x');
}

TEST_F(ConnStreamTest, StopsAtItsReadLimitAndLosesNothing) {
  peer_says("abcdef");
  ASSERT_EQ(stream_.get(), 'a');
  stream_.set_read_limit(2);
  EXPECT_EQ(read_to_end(stream_), "bc");
  EXPECT_EQ(stream_.error(), std::errc::message_size);

  peer_says("ghij");
  stream_.clear();
  stream_.set_read_limit(5);
  EXPECT_EQ(read_to_end(stream_), "defgh");
}

}  // namespace
}  // namespace netpark
