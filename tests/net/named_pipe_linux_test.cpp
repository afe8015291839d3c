#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string>

#include <netpark/net/adopt.hpp>

#include "support/io_harness.hpp"
#include "support/scratch_folder.hpp"

namespace netpark::test {
namespace {

TEST(NamedPipe, TheEndIsSeenWhetherItsWriterLeavesBeforeOrAfterItIsAdopted) {
  IoRuntime runtime({.workers = 1});
  const ScratchFolder folder;
  const std::string path = folder.path() / "pipe";
  ASSERT_EQ(::mkfifo(path.c_str(), 0600), 0);
  for (const bool leaves_first : {true, false}) {
    const int reading_end = ::open(path.c_str(), O_RDONLY | O_NONBLOCK);
    const Conn writer = must(adopt(::open(path.c_str(), O_WRONLY)));
    must(runtime.await(writer.write("last words")));
    if (leaves_first) writer.close();
    const Conn reader = must(adopt(reading_end));
    writer.close();

    reader.set_deadline(std::chrono::seconds(10));
    EXPECT_EQ(text_of(runtime.await(reader.read())), "last words");
    EXPECT_EQ(cause_of(runtime.await(reader.readable())), Errc::eof);
  }
}

}  // namespace
}  // namespace netpark::test
