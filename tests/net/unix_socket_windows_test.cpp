#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include <netpark/net/dial.hpp>

#include "support/io_harness.hpp"
#include "support/scratch_folder.hpp"

namespace netpark::test {
namespace {

TEST(UnixSocket, CarriesBytesAndRemovesItsFile) {
  const ScratchFolder folder;
  const Address address = Address::unix_socket((folder.path() / "socket").string());
  IoRuntime runtime({.workers = 2});
  const Listener listener = must(listen(address));
  EXPECT_EQ(cause_of(listen(address)), std::errc::address_in_use);

  auto accepting = runtime.park(listener.accept());
  const Conn dialled = must(runtime.await(dial(address)));
  runtime.go(echo(must(wait(accepting))));
  EXPECT_EQ(runtime.await(ping(dialled, 10, 10'000)), 10);
  listener.close();
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(UnixSocket, ABadNameGetsAClearError) {
  EXPECT_EQ(cause_of(listen("unix:@abstract")), std::errc::address_family_not_supported);
  EXPECT_EQ(cause_of(listen("unix:" + std::string(200, 'x'))), std::errc::filename_too_long);
  EXPECT_EQ(cause_of(wait(dial(Address::unix_socket("\xff")))), std::errc::illegal_byte_sequence);
}

}  // namespace
}  // namespace netpark::test
