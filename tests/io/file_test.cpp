#include <netpark/io/file.hpp>

#include <chrono>
#include <string>

#include <gtest/gtest.h>

#include <netpark/io/pipe.hpp>

#include "support/io_harness.hpp"
#include "support/scratch_folder.hpp"

namespace netpark::test {
namespace {

using namespace std::chrono_literals;

TEST(File, KnowsItsSizeAndTimeAndReadsAnywhere) {
  ScratchFolder folder;
  const File file = must(File::open(folder.put("digits", "0123456789")));
  EXPECT_EQ(file.size(), 10U);
  EXPECT_LT(std::chrono::abs(std::chrono::system_clock::now() - file.modified()), 1h);
  std::string four(4, ' ');
  must(file.read_at(6, four));
  EXPECT_EQ(four, "6789");
  EXPECT_EQ(cause_of(file.read_at(7, four)), Errc::unexpected_eof);
}

TEST(File, AMappingOutlivesItsFileAndMayBeEmpty) {
  ScratchFolder folder;
  const MappedFile mapped = must(must(File::open(folder.put("text", "mapped"))).map());
  EXPECT_EQ(mapped.view(), "mapped");
  EXPECT_EQ(must(must(File::open(folder.put("empty", ""))).map()).size(), 0U);
}

TEST(File, SaysWhyItCannotOpen) {
  ScratchFolder folder;
  folder.put("a", "");
  EXPECT_EQ(cause_of(File::open(folder.path())), std::errc::is_a_directory);
  EXPECT_EQ(cause_of(File::open_beneath(folder.path(), std::string("a\0b", 3))),
            std::errc::invalid_argument);
  const Result<File> missing = File::open_beneath(folder.path(), "missing");
  ASSERT_EQ(cause_of(missing), std::errc::no_such_file_or_directory);
  EXPECT_TRUE(missing.error().message().starts_with("open missing: "));
}

TEST(File, OneThatIsDefaultMadeActsAsClosed) {
  EXPECT_EQ(File().size(), 0U);
  EXPECT_EQ(cause_of(File().map()), Errc::closed);
  EXPECT_EQ(cause_of(run(send_file(pipe().first, File()))), Errc::closed);
}

TEST(File, OpenBeneathStaysInItsRoot) {
  ScratchFolder folder;
  const std::filesystem::path outside = folder.put("outside", "no");
  folder.put("root/sub/inside", "yes");
  const auto open = [&](const std::filesystem::path& path) {
    return File::open_beneath(folder.path() / "root", path);
  };
  for (const char* path : {"sub/inside", "./sub//inside", "sub/../sub/./inside"}) {
    EXPECT_EQ(must(open(path)).size(), 3U) << path;
  }
  for (const char* path : {"..", "../outside", "sub/../../outside", "../root/sub/inside", "/sub"}) {
    EXPECT_EQ(cause_of(open(path)), std::errc::permission_denied) << path;
  }
  EXPECT_EQ(cause_of(open(outside)), std::errc::permission_denied);
  for (const char* path : {"", ".", "sub", "sub/", "sub/.."}) {
    EXPECT_EQ(cause_of(open(path)), std::errc::is_a_directory) << path;
  }
}

}  // namespace
}  // namespace netpark::test
