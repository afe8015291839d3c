// Files as writes.

#include <cstdint>
#include <filesystem>
#include <string>

#include <netpark/io/file.hpp>

#include "io/conn_contract.hpp"
#include "io/stream.hpp"
#include "support/scratch_folder.hpp"

namespace netpark::test {
namespace {

struct FileOf {
  explicit FileOf(std::string_view contents) : path(folder.put("file", contents)) {}

  ScratchFolder folder;
  std::filesystem::path path;
  File file = must(File::open(path));
};

TEST_P(ConnContract, AnyRangeOfAFileArrivesWhole) {
  const FileOf source(flood);
  auto reading = runtime.go(read_to_end(far));
  std::string expected;
  for (const std::size_t offset : {0U, 4097U}) {
    for (const std::size_t count : {0U, 1U, 16384U, 16385U, 65520U, 65521U, 1100000U}) {
      must(runtime.await(send_file(near, source.file, offset, count)));
      expected += flood.substr(offset, count);
    }
  }
  must(runtime.await(send_file(near, source.file)));
  near.close();
  EXPECT_TRUE(wait(reading) == expected + flood);
}

TEST_P(ConnContract, AFileKeepsItsPlaceAmongWritesAndBeforeTheEnd) {
  const FileOf source(flood);
  must(wait(near.enqueue("header")));
  auto first = runtime.park(send_file(near, source.file));
  must(near.try_write("queued"));
  auto direct = runtime.park(near.write("direct"));
  auto second = runtime.park(send_file(near, source.file));
  must(near.close_write());
  EXPECT_EQ(cause_of(runtime.await(send_file(near, source.file))), std::errc::broken_pipe);

  EXPECT_TRUE(runtime.await(read_to_end(far)) == "header" + flood + "queueddirect" + flood);
  must(wait(first));
  must(wait(direct));
  must(wait(second));
}

TEST_P(ConnContract, AFileThatIsCutOffSaysHowMuchWentAndLeavesTheConnectionUsable) {
  const FileOf source(flood);
  for (const Errc cause : {Errc::timeout, Errc::cancelled}) {
    auto sending = runtime.park(send_file(near, source.file));
    auto behind = runtime.park(send_file(near, source.file));
    behind.cancel();
    EXPECT_EQ(wait(behind).error().transferred(), 0U);
    cause == Errc::timeout ? near.set_write_deadline(1ms) : sending.cancel();
    const Result<void> sent = wait(sending);
    ASSERT_EQ(cause_of(sent), cause);
    near.set_write_deadline({});

    const std::size_t count = sent.error().transferred();
    EXPECT_TRUE(runtime.await(read_exactly(far, count)) == flood.substr(0, count));
    expect_usable();
  }
}

TEST_P(ConnContract, ClosingEndsAFileAndWhatWentStillArrives) {
  const FileOf source(flood);
  auto sending = runtime.park(send_file(near, source.file));
  near.close();
  const Result<void> sent = wait(sending);
  ASSERT_EQ(cause_of(sent), Errc::closed);
  EXPECT_TRUE(runtime.await(read_to_end(far)) == flood.substr(0, sent.error().transferred()));
}

TEST_P(ConnContract, AFileForAPeerThatHasLeftFailsWithoutASignal) {
  const FileOf source(flood);
  auto sending = runtime.park(send_file(near, source.file));
  far.abort();
  EXPECT_FALSE(wait(sending));
  EXPECT_FALSE(runtime.await(send_file(near, source.file)));
}

TEST_P(ConnContract, AFileThatShrinksIsAnError) {
  const FileOf source(flood + flood);
  auto sending = runtime.park(send_file(near, source.file));
  std::filesystem::resize_file(source.path, flood.size());
  auto reading = runtime.go(read_to_end(far));
  const Result<void> sent = wait(sending);
  ASSERT_EQ(cause_of(sent), Errc::unexpected_eof);
  for (const std::uint64_t offset : {std::uint64_t{flood.size()}, std::uint64_t{UINT64_MAX - 5}}) {
    for (const std::size_t count : {10U, 100000U}) {
      EXPECT_EQ(cause_of(runtime.await(send_file(near, source.file, offset, count))),
                Errc::unexpected_eof);
    }
  }
  near.close();
  EXPECT_TRUE(wait(reading) == flood.substr(0, sent.error().transferred()));
}

TEST_P(ConnContract, AFileUnderWayCountsAsProgress) {
  const FileOf source(flood + flood);
  auto sending = runtime.park(send_file(near, source.file));
  const std::uint32_t before = detail::stream_of(near)->progress();
  EXPECT_TRUE(runtime.await(read_exactly(far, flood.size())) == flood);
  EXPECT_NE(detail::stream_of(near)->progress(), before);
  sending.cancel();
  EXPECT_EQ(cause_of(wait(sending)), Errc::cancelled);
}

TEST_P(ConnContract, AMappingIsWrittenAsAnyBytesAre) {
  const FileOf source(flood);
  const MappedFile mapped = must(source.file.map());
  auto reading = runtime.go(read_exactly(far, flood.size()));
  must(runtime.await(near.write(mapped)));
  EXPECT_TRUE(wait(reading) == flood);
}

}  // namespace
}  // namespace netpark::test
