#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

#include <netpark/net/dial.hpp>
#include <netpark/net/peer_credentials.hpp>

#include "support/io_harness.hpp"
#include "support/scratch_folder.hpp"
#include "sys/native_address.hpp"
#include "sys/unix_socket.hpp"

namespace netpark::test {
namespace {

namespace fs = std::filesystem;

class UnixSocket : public testing::Test {
 protected:
  /// A socket that is bound and no more. Its file stays when it closes.
  [[nodiscard]] sys::OwnedHandle bind_plainly() const {
    sys::OwnedHandle socket = sys::open_unix_socket().value();
    EXPECT_TRUE(sys::bind(socket.get(), address));
    return socket;
  }

  ScratchFolder folder;
  std::string path = folder.path() / "s";
  Address address = Address::unix_socket(path);
  IoRuntime runtime{{.workers = 2}};
};

TEST_F(UnixSocket, AnAddressPrintsAsItParses) {
  for (const char* text : {"unix:/run/a:80", "unix:relative", "unix:@abstract", "unix:"}) {
    const Address parsed = must(Address::parse(text));
    EXPECT_EQ(parsed.family(), Address::Family::unix_socket);
    EXPECT_EQ(parsed.to_string(), text);
    EXPECT_EQ(sys::NativeAddress(parsed).to_address(), parsed);
  }
  EXPECT_NE(Address::unix_socket("x"), Address::named("x"));
}

TEST_F(UnixSocket, ListensAndDialsByTextAndRemovesItsFile) {
  const Listener listener = must(listen("unix:" + path));
  EXPECT_EQ(listener.address(), address);
  const Conn near = must(runtime.await(dial("unix:" + path)));
  const Conn far = must(runtime.await(listener.accept()));
  EXPECT_EQ(far.local_address(), address);
  EXPECT_EQ(far.remote_address().to_string(), "unix:");
  listener.close();
  EXPECT_FALSE(fs::exists(path));
  runtime.go(echo(far));
  EXPECT_EQ(runtime.await(ping(near, 3, 100)), 3);
  EXPECT_EQ(cause_of(runtime.await(dial(address))), std::errc::no_such_file_or_directory);
}

TEST_F(UnixSocket, TheLongestPathWorksAndBadOnesGetAClearError) {
  path.resize(sys::NativeAddress::longest_path, 's');
  EXPECT_EQ(runtime.await(connect_to(must(listen("unix:" + path)))).far.local_address().host(),
            path);
  path += 's';
  EXPECT_EQ(listen("unix:" + path).error().message(),
            "listen unix:" + path + ": file name too long");
  EXPECT_EQ(cause_of(runtime.await(dial("unix:" + path))), std::errc::filename_too_long);
  EXPECT_EQ(cause_of(listen("unix:")), std::errc::invalid_argument);
  EXPECT_EQ(cause_of(listen(Address::unix_socket(path.substr(0, 9) + '\0'))),
            std::errc::invalid_argument);
  EXPECT_EQ(cause_of(listen(Address::unix_socket((folder.path() / "no/s").native()))),
            std::errc::no_such_file_or_directory);
}

TEST_F(UnixSocket, AStaleFileIsReplacedByExactlyOneOfManyListeners) {
  for (int round = 0; round < 20; ++round) {
    (void)bind_plainly();
    std::vector<Result<Listener>> results(4);
    {
      std::vector<std::jthread> threads;
      threads.reserve(results.size());
      for (auto& result : results) threads.emplace_back([&] { result = listen(address); });
    }
    std::erase_if(results,
                  [](const auto& each) { return cause_of(each) == std::errc::address_in_use; });
    ASSERT_EQ(results.size(), 1U);
    runtime.await(connect_to(must(results.front())));
  }
}

TEST_F(UnixSocket, ALiveSocketIsNeitherReplacedNorDisturbed) {
  {
    const Listener listener = must(listen(address));
    EXPECT_EQ(cause_of(listen(address)), std::errc::address_in_use);
    const ConnPair pair = runtime.await(connect_to(listener));
    runtime.go(echo(pair.far));
    EXPECT_EQ(runtime.await(ping(pair.near, 1, 1)), 1);
  }
  const sys::OwnedHandle yet_to_listen = bind_plainly();
  EXPECT_EQ(cause_of(listen(address)), std::errc::address_in_use);
}

TEST_F(UnixSocket, WhatIsNoSocketIsNeverReplaced) {
  std::ofstream(folder.path() / "file") << "precious";
  fs::create_directory(folder.path() / "folder");
  (void)bind_plainly();
  fs::create_symlink(path, folder.path() / "link");
  for (const char* name : {"file", "folder", "link"}) {
    const fs::file_type before = fs::symlink_status(folder.path() / name).type();
    EXPECT_EQ(cause_of(listen(Address::unix_socket((folder.path() / name).native()))),
              std::errc::address_in_use);
    EXPECT_EQ(fs::symlink_status(folder.path() / name).type(), before);
  }
}

TEST_F(UnixSocket, ClosingLeavesASuccessorsFile) {
  const Listener old = must(listen(address));
  fs::remove(path);
  const Listener successor = must(listen(address));
  old.close();
  EXPECT_TRUE(fs::is_socket(path));
}

TEST_F(UnixSocket, ARelativePathIsRemovedAfterAChangeOfFolder) {
  const fs::path home = fs::current_path();
  fs::current_path(folder.path());
  const Result<Listener> listener = listen("unix:s");
  fs::current_path(home);
  EXPECT_TRUE(fs::is_socket(path));
  must(listener).close();
  EXPECT_FALSE(fs::exists(path));
}

TEST_F(UnixSocket, LastWordsEndInEofThoughInputWasLeftUnread) {
  const ConnPair pair = runtime.await(connect_to(must(listen(address))));
  must(runtime.await(pair.far.write("unread")));
  must(runtime.await(pair.near.write("last words")));
  pair.near.close();
  EXPECT_EQ(runtime.await(read_to_end(pair.far)), "last words");
}

TEST_F(UnixSocket, EachEndKnowsWhoTheOtherIs) {
  const ConnPair pair = runtime.await(connect_to(must(listen(address))));
  for (const Conn& conn : {pair.near, pair.far}) {
    const PeerCredentials peer = must(peer_credentials(conn));
    EXPECT_EQ(peer.user, ::geteuid());
    EXPECT_EQ(peer.group, ::getegid());
    EXPECT_EQ(peer.process, ::getpid());
  }
  pair.near.close();
  EXPECT_EQ(cause_of(peer_credentials(pair.near)), Errc::closed);
  EXPECT_EQ(cause_of(peer_credentials(runtime.await(tcp_pair()).near)),
            std::errc::address_family_not_supported);
}

}  // namespace
}  // namespace netpark::test
