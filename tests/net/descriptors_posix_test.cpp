// Descriptors that were opened elsewhere: `adopt`, `adopt_listener` and `watch`.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include <netpark/net/adopt.hpp>
#include <netpark/net/dial.hpp>
#include <netpark/net/udp.hpp>
#include <netpark/net/watch.hpp>
#include <netpark/runtime/sleep.hpp>
#include <netpark/sync/channel.hpp>
#include <netpark/sync/select.hpp>

#include "support/io_harness.hpp"
#include "support/scratch_folder.hpp"
#include "sys/dialect.hpp"
#include "sys/unix_socket.hpp"

namespace netpark::test {
namespace {

using namespace std::chrono_literals;

bool is_blocking(int descriptor) { return (::fcntl(descriptor, F_GETFL) & O_NONBLOCK) == 0; }

class Descriptors : public testing::Test {
 protected:
  struct Ends {
    int reader;
    int writer;
  };

  /// These block, as those of a shell do, and stay open until the test ends.
  Ends open_pipe() {
    std::array ends = {-1, -1};
    EXPECT_EQ(::pipe(ends.data()), 0);
    return {keep(ends[0]), keep(ends[1])};
  }
  Ends open_sockets() {
    std::array ends = {-1, -1};
    EXPECT_EQ(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
    return {keep(ends[0]), keep(ends[1])};
  }
  int keep(int descriptor) {
    kept.push_back(sys::own_or_throw(descriptor, "open"));
    return descriptor;
  }

  static Conn adopt_copy(int descriptor) { return must(adopt(::dup(descriptor))); }

  std::vector<sys::OwnedHandle> kept;
  // With one worker, a call that blocked would stop the test.
  IoRuntime runtime{{.workers = 1}};
};

TEST_F(Descriptors, APipeCarriesAFloodAndStaysBlockingForThoseWhoShareIt) {
  const Ends ends = open_pipe();
  const Conn reader = adopt_copy(ends.reader);
  const Conn writer = adopt_copy(ends.writer);
  const std::string flood = noise(flood_size);
  auto writing = runtime.park(writer.write({"head", flood}));
  EXPECT_TRUE(is_blocking(ends.reader) && is_blocking(ends.writer));
  kept.clear();
  must(writer.close_write());
  EXPECT_TRUE(runtime.await(read_to_end(reader)) == "head" + flood);
  must(wait(writing));
  EXPECT_EQ(cause_of(runtime.await(reader.readable())), Errc::eof);
}

TEST_F(Descriptors, APipeHasDeadlinesAndSelectAndOnlyOneDirection) {
  const Ends ends = open_pipe();
  const Conn reader = adopt_copy(ends.reader);
  const Conn writer = adopt_copy(ends.writer);
  reader.set_deadline(1ms);
  EXPECT_EQ(cause_of(runtime.await(reader.read())), Errc::timeout);
  reader.set_deadline({});
  auto selecting = runtime.park(select(reader.read(), sleep(1h)));
  must(writer.try_write("queued"));
  EXPECT_EQ(text_of(std::get<0>(wait(selecting))), "queued");
  EXPECT_EQ(cause_of(runtime.await(writer.read())), std::errc::bad_file_descriptor);
  EXPECT_EQ(cause_of(runtime.await(reader.write("x"))), std::errc::bad_file_descriptor);
  EXPECT_TRUE(writer.set_no_delay(true));
}

TEST_F(Descriptors, WritingToAPipeWithNoReaderFailsWithoutASignal) {
  const Conn writer = adopt_copy(open_pipe().writer);
  const std::string flood = noise(flood_size);
  auto writing = runtime.park(writer.write(flood));
  kept.clear();
  EXPECT_EQ(cause_of(wait(writing)), std::errc::broken_pipe);
  EXPECT_EQ(cause_of(wait(writer.write("from this thread"))), std::errc::broken_pipe);
}

TEST_F(Descriptors, BothEndsOfATerminalWorkAndEveryLineArrives) {
  const int master = keep(::posix_openpt(O_RDWR | O_NOCTTY));
  ASSERT_TRUE(::grantpt(master) == 0 && ::unlockpt(master) == 0);
  std::array<char, 128> name{};
  ASSERT_EQ(::ptsname_r(master, name.data(), name.size()), 0);
  const int slave = keep(::open(name.data(), O_RDWR | O_NOCTTY));
  const Conn keyboard = adopt_copy(master);
  const Conn terminal = adopt_copy(slave);

  auto seeing = runtime.park(read_exactly(keyboard, 2));
  must(runtime.await(terminal.write("$ ")));
  EXPECT_EQ(wait(seeing), "$ ");
  auto reading = runtime.park(read_exactly(terminal, 8));
  must(runtime.await(keyboard.write("one\ntwo\n")));
  EXPECT_EQ(wait(reading), "one\ntwo\n");
  EXPECT_TRUE(is_blocking(master) && is_blocking(slave));
}

TEST_F(Descriptors, WhatCannotBePolledIsAlwaysReady) {
  const ScratchFolder folder;
  const std::string path = folder.path() / "file";
  const std::string text = noise(flood_size);
  must(runtime.await(must(adopt(::open(path.c_str(), O_WRONLY | O_CREAT, 0600))).write(text)));
  const Conn file = must(adopt(::open(path.c_str(), O_RDONLY)));
  must(runtime.await(file.readable()));
  EXPECT_TRUE(runtime.await(read_to_end(file)) == text);
  EXPECT_EQ(cause_of(runtime.await(file.readable())), Errc::eof);
  EXPECT_EQ(runtime.await(read_to_end(must(adopt(::open("/dev/null", O_RDONLY))))), "");
  must(runtime.await(must(watch(keep(::open(path.c_str(), O_RDONLY)))).readable()));
}

TEST_F(Descriptors, ALongReadOfAFileLetsOtherTasksRun) {
  ScratchFolder folder;
  const std::string text = noise(flood_size);
  const Conn file = must(adopt(::open(folder.put("file", text).c_str(), O_RDONLY)));
  const auto read_beside_another = [&]() -> Task<> {
    const Job<> other = go([] {});
    EXPECT_TRUE(must(co_await file.read_exact(text.size())).view() == text);
    EXPECT_TRUE(other.done());
  };
  run(read_beside_another, {.workers = 1, .scheduling = Scheduling::pinned});
}

TEST_F(Descriptors, SocketsOfEitherKindAreAdopted) {
  const Ends ends = open_sockets();
  runtime.go(echo(adopt_copy(ends.reader)));
  EXPECT_EQ(runtime.await(ping(adopt_copy(ends.writer), 3, 1000)), 3);

  const ConnPair pair = runtime.await(tcp_pair());
  const Conn adopted = adopt_copy(static_cast<int>(pair.near.native_handle()));
  pair.near.close();
  EXPECT_EQ(adopted.remote_address(), pair.far.local_address());
  runtime.go(echo(pair.far));
  EXPECT_EQ(runtime.await(ping(adopted, 3, 1000)), 3);
}

TEST_F(Descriptors, AnInheritedListenerSetsOptionsEvenOnConnectionsThatCameEarlier) {
  const Listener original = must(listen("127.0.0.1:0", {.socket = {.no_delay = false}}));
  const Conn early = must(runtime.await(dial(original.address())));
  const Listener inherited =
      must(adopt_listener(::dup(static_cast<int>(original.native_handle()))));
  original.close();
  EXPECT_EQ(inherited.address(), original.address());
  const Conn accepted = must(runtime.await(inherited.accept()));
  EXPECT_EQ(accepted.remote_address(), early.local_address());
  const auto socket = static_cast<sys::Handle>(accepted.native_handle());
  EXPECT_NE(sys::native_option(socket, IPPROTO_TCP, TCP_NODELAY).value(), 0);
}

TEST_F(Descriptors, AnInheritedUnixListenerLeavesItsFile) {
  const ScratchFolder folder;
  const sys::Handle socket{::socket(AF_UNIX, SOCK_STREAM, 0)};
  ASSERT_TRUE(sys::bind(socket, Address::unix_socket((folder.path() / "s").native())) &&
              sys::listen(socket, 0));
  const Listener listener = must(adopt_listener(sys::number_of(socket)));
  auto accepting = runtime.park(listener.accept());
  const Conn near = must(runtime.await(dial(listener.address())));
  runtime.go(echo(must(wait(accepting))));
  EXPECT_EQ(runtime.await(ping(near, 1, 10)), 1);
  listener.close();
  EXPECT_TRUE(std::filesystem::is_socket(folder.path() / "s"));
}

TEST_F(Descriptors, TheWrongKindIsRefusedAndLeftOpen) {
  const UdpSocket udp = must(listen_udp("127.0.0.1:0"));
  const Listener listener = must(listen("127.0.0.1:0"));
  const int pipe_end = open_pipe().reader;
  EXPECT_EQ(adopt(-1).error().message(), "adopt fd -1: bad file descriptor");
  EXPECT_EQ(cause_of(watch(-1)), std::errc::bad_file_descriptor);
  EXPECT_EQ(cause_of(adopt(static_cast<int>(udp.native_handle()))), std::errc::wrong_protocol_type);
  EXPECT_EQ(cause_of(adopt(static_cast<int>(listener.native_handle()))), std::errc::not_connected);
  EXPECT_EQ(cause_of(adopt_listener(open_sockets().reader)), std::errc::invalid_argument);
  EXPECT_EQ(cause_of(adopt_listener(pipe_end)), std::errc::not_a_socket);
  EXPECT_GE(::fcntl(pipe_end, F_GETFD), 0);
}

TEST_F(Descriptors, AStandardStreamStaysOpen) {
  const int saved = keep(::dup(STDIN_FILENO));
  ASSERT_EQ(::dup2(open_pipe().reader, STDIN_FILENO), STDIN_FILENO);
  must(adopt(STDIN_FILENO)).close();
  EXPECT_GE(::fcntl(STDIN_FILENO, F_GETFD), 0);
  ::dup2(saved, STDIN_FILENO);
}

// As inetd starts a program: its input and its output are one connection.
TEST_F(Descriptors, ClosingAStandardStreamThatIsASocketLeavesItsInputAndItsSending) {
  const ConnPair pair = runtime.await(tcp_pair());
  const int saved = keep(::dup(STDIN_FILENO));
  ASSERT_EQ(::dup2(static_cast<int>(pair.near.native_handle()), STDIN_FILENO), STDIN_FILENO);
  const Conn first = must(adopt(STDIN_FILENO));
  const Conn second = must(adopt(STDIN_FILENO));
  ::dup2(saved, STDIN_FILENO);

  must(runtime.await(pair.far.write("request")));
  must(runtime.await(first.readable()));
  must(runtime.await(first.write("hello, ")));
  first.close();
  ASSERT_TRUE(runtime.await(second.write("again")));
  EXPECT_EQ(runtime.await(read_exactly(pair.far, 12)), "hello, again");
  EXPECT_EQ(runtime.await(read_exactly(second, 7)), "request");
}

TEST_F(Descriptors, AWatchFollowsWhatTheOwnerLeavesUnread) {
  const Ends ends = open_sockets();
  const Watch watched = must(watch(ends.reader));
  for (int round = 0; round < 3; ++round) {
    auto waiting = runtime.park(watched.readable());
    ASSERT_EQ(::write(ends.writer, "ab", 2), 2);
    must(wait(waiting));
    char byte = 0;
    ASSERT_EQ(::read(ends.reader, &byte, 1), 1);
    must(runtime.await(watched.readable()));
    ASSERT_EQ(::read(ends.reader, &byte, 1), 1);
    EXPECT_FALSE(runtime.await(try_select(watched.readable())));
  }
  EXPECT_TRUE(is_blocking(ends.reader));
}

TEST_F(Descriptors, AWatchWaitsForRoomToWrite) {
  const sys::Pipe pipe = sys::open_pipe().value();
  const Watch watched = must(watch(sys::number_of(pipe.writer.get())));
  must(runtime.await(watched.writable()));
  std::array<char, 4096> block{};
  while (::write(sys::number_of(pipe.writer.get()), block.data(), block.size()) > 0) {
  }
  auto waiting = runtime.park(select(sleep(1h), watched.writable()));
  while (::read(sys::number_of(pipe.reader.get()), block.data(), block.size()) > 0) {
  }
  EXPECT_TRUE(std::get<1>(wait(waiting)));
}

Task<int> count_wins_over_a_ready_channel(Watch watched, int rounds) {
  const Channel<int> closed(1);
  closed.close();
  int wins = 0;
  for (int round = 0; round < rounds; ++round) {
    const auto first = co_await select(watched.writable(), closed.receive());
    if (first.index() == 0) ++wins;
  }
  co_return wins;
}

TEST_F(Descriptors, AWatchGetsItsShareOfASelect) {
  EXPECT_GT(runtime.await(count_wins_over_a_ready_channel(must(watch(open_pipe().writer)), 400)),
            100);
}

TEST_F(Descriptors, AWatchEndsByCancellationOrCloseAndLeavesTheDescriptor) {
  const Ends ends = open_sockets();
  const Watch first = must(watch(ends.reader));
  auto cancelled = runtime.park(first.readable());
  auto closed = runtime.park(first.readable());
  cancelled.cancel();
  EXPECT_EQ(cause_of(wait(cancelled)), Errc::cancelled);
  first.close();
  EXPECT_EQ(cause_of(wait(closed)), Errc::closed);

  const Watch second = must(watch(ends.reader));
  auto waiting = runtime.park(second.readable());
  kept.clear();  // The owner closes its descriptor, and the peer hangs up.
  must(wait(waiting));
}

}  // namespace
}  // namespace netpark::test
