#include <netpark/sync/select.hpp>

#include "net/tcp_fixture.hpp"

namespace netpark::test {
namespace {

using Listen = TcpFixture;

TEST_F(Listen, NeverAsksForThePortOfAnotherListener) {
  EXPECT_EQ(option_of(listener, SOL_SOCKET, SO_REUSEADDR), 0);
  EXPECT_EQ(cause_of(listen("127.0.0.1:0", {.reuse_port = true})),
            std::errc::operation_not_supported);
}

TEST_F(Listen, LeavesNoSocketToAChildProcess) {
  auto waiting = runtime.park(listener.accept());
  const Conn dialled = must(runtime.await(dial(listener.address())));
  const Conn awaited = must(wait(waiting));
  const Conn queued = connect().far;
  for (const SOCKET socket :
       {number_of(listener), number_of(dialled), number_of(awaited), number_of(queued)}) {
    DWORD flags = 0;
    ASSERT_TRUE(::GetHandleInformation(sys::as_object(socket), &flags));
    EXPECT_EQ(flags & HANDLE_FLAG_INHERIT, 0U);
  }
}

TEST_F(Listen, AConnectionThatWasWaitedForIsLikeAnyOther) {
  auto waiting = runtime.park(listener.accept());
  const Conn dialled = must(runtime.await(dial(listener.address())));
  const Conn accepted = must(wait(waiting));
  EXPECT_EQ(accepted.remote_address(), dialled.local_address());
  EXPECT_EQ(accepted.local_address(), listener.address());
  EXPECT_NE(option_of(accepted, IPPROTO_TCP, TCP_NODELAY), 0);
  EXPECT_FALSE(runtime.await(try_select(accepted.read()))) << "a blocking socket would hang here";
  must(accepted.close_write());
  EXPECT_EQ(cause_of(runtime.await(dialled.read())), Errc::eof);
}

}  // namespace
}  // namespace netpark::test
