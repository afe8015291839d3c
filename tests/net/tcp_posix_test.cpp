#include <fcntl.h>
#include <unistd.h>

#include "net/tcp_fixture.hpp"

namespace netpark::test {
namespace {

using Listen = TcpFixture;
using Tcp = TcpFixture;

TEST_F(Listen, ReusesItsAddressAndLeavesNoSocketToAnExec) {
  EXPECT_NE(option_of(listener, SOL_SOCKET, SO_REUSEADDR), 0);
  EXPECT_EQ(option_of(listener, SOL_SOCKET, SO_REUSEPORT), 0);
  const ConnPair pair = connect();
  for (const int socket : {number_of(listener), number_of(pair.near), number_of(pair.far)}) {
    EXPECT_EQ(::fcntl(socket, F_GETFD), FD_CLOEXEC);
  }
}

TEST_F(Listen, SharesAPortOnlyOnRequest) {
  listener = must(listen("localhost:0", {.reuse_port = true}));
  EXPECT_EQ(cause_of(listen(listener.address(), {.reuse_port = true})), no_error);
  EXPECT_EQ(cause_of(listen(listener.address())), std::errc::address_in_use);
}

// On Windows, a reset discards what has not been read.
TEST_F(Tcp, AReplyCanBeReadAfterAResetHasFailedOurWrite) {
  const std::string request = noise(flood_size);
  const ConnPair pair = runtime.await(tcp_pair());
  auto writing = runtime.park(pair.near.write(request));
  must(runtime.await(pair.far.write("too large")));
  ASSERT_TRUE(eventually([&] { return sys::unread_bytes(handle_of(pair.near)) != 0; }));
  pair.far.abort();
  EXPECT_EQ(cause_of(wait(writing)), std::errc::connection_reset);
  EXPECT_EQ(text_of(runtime.await(pair.near.read())), "too large");
}

TEST_F(Tcp, ALastMessageIsSafeFromAnExitThatComesRightAfterTheClose) {
  ConnPair pair = connect();
  must(runtime.await(pair.near.write("a request that is never read")));
  must(runtime.await(pair.far.readable()));
  must(runtime.await(pair.far.write("goodbye")));
  const sys::OwnedHandle same_socket(sys::Handle{::dup(number_of(pair.far))});
  pair.far = {};
  EXPECT_EQ(sys::unread_bytes(same_socket.get()), 0U) << "an exit would reset the connection";
}

}  // namespace
}  // namespace netpark::test
