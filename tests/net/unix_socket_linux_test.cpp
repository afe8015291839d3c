#include <gtest/gtest.h>
#include <unistd.h>

#include <array>

#include <netpark/net/dial.hpp>

#include "support/io_harness.hpp"
#include "sys/datagram_dialect.hpp"

namespace netpark::test {
namespace {

class UnixSocketOnLinux : public testing::Test {
 protected:
  std::string name = "unix:@netpark-test-" + std::to_string(::getpid());
  Listener listener = must(listen(name, {.backlog = 1}));
  IoRuntime runtime{{.workers = 2}};
};

TEST_F(UnixSocketOnLinux, AnAbstractNameIsTakenUntilItIsClosed) {
  const DialOptions options{.local = must(Address::parse(name + "-client"))};
  const Conn near = must(runtime.await(dial(name, options)));
  const Conn far = must(runtime.await(listener.accept()));
  EXPECT_EQ(far.local_address().to_string(), name);
  EXPECT_EQ(far.remote_address(), options.local);
  EXPECT_EQ(cause_of(listen(name)), std::errc::address_in_use);
  listener.close();
  EXPECT_EQ(cause_of(runtime.await(dial(name))), std::errc::connection_refused);
}

TEST_F(UnixSocketOnLinux, ADialThatMeetsAFullQueueWaitsItsTurn) {
  // The queue takes one more than the backlog.
  const std::array queued = {must(runtime.await(dial(name))), must(runtime.await(dial(name)))};
  auto cancelled = runtime.park(dial(name));
  cancelled.cancel();
  EXPECT_EQ(cause_of(wait(cancelled)), Errc::cancelled);

  auto patient = runtime.park(dial(name));
  for (int count = 0; count < 3; ++count) runtime.go(echo(must(runtime.await(listener.accept()))));
  EXPECT_EQ(runtime.await(ping(must(wait(patient)), 1, 10)), 1);
}

TEST_F(UnixSocketOnLinux, BytesBehindAPassedDescriptorNeedNoFurtherEvent) {
  const ConnPair pair = runtime.await(connect_to(listener));
  const auto socket = static_cast<int>(pair.near.native_handle());
  alignas(cmsghdr) std::array<char, 64> control{};
  iovec vector = sys::to_iovec(Bytes("one"));
  msghdr message{.msg_iov = &vector, .msg_iovlen = 1, .msg_control = control.data()};
  sys::set_control(message, SOL_SOCKET, SCM_RIGHTS, static_cast<int>(listener.native_handle()));
  ASSERT_EQ(::sendmsg(socket, &message, 0), 3);
  must(runtime.await(pair.near.write("two")));
  EXPECT_EQ(runtime.await(read_exactly(pair.far, 6)), "onetwo");
}

}  // namespace
}  // namespace netpark::test
