// The IOCP driver by itself, with no tasks, so that the test chooses who races whom.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>

#include <netpark/base/buffer_pool.hpp>

#include "poll/driver_fixture.hpp"
#include "support/io_harness.hpp"
#include "sys/windows.hpp"

namespace netpark::poll {
namespace {

/// Turns the driver until an operation has finished.
Finished next_finished(Driver& driver) {
  for (;;) {
    if (!driver.has_work()) driver.wait(std::nullopt);
    if (Finished finished = listed(driver.collect()); !finished.empty()) return finished;
  }
}

void finish(Driver& driver, Operation& operation) {
  if (!Driver::start_now(operation)) ASSERT_EQ(next_finished(driver), Finished{&operation});
}

/// Runs an action on another thread each time that it is asked to.
class Rival {
 public:
  template <class Action>
  Rival(int rounds, Action action)
      : thread_([this, rounds, action] {
          for (int round = 0; round < rounds; ++round) {
            {
              std::unique_lock lock(mutex_);
              was_asked_.wait(lock, [&] { return asked_ > round; });
            }
            action(round);
          }
        }) {}

  /// Returns after a time that differs with the round, so that either side may be first.
  void start(int round) {
    {
      const std::scoped_lock lock(mutex_);
      ++asked_;
    }
    was_asked_.notify_one();
    for (int turn = 0; turn < round % 8; ++turn) std::this_thread::yield();
  }

 private:
  std::mutex mutex_;
  std::condition_variable was_asked_;
  int asked_ = 0;
  std::jthread thread_;
};

struct Listening {
  explicit Listening(Driver& driver) {
    sys::bind(descriptor.handle.get(), Address(Address::Ipv4{127, 0, 0, 1}, 0)).value();
    sys::listen(descriptor.handle.get(), 0).value();
    address = sys::local_address(descriptor.handle.get()).value();
    driver.attach(descriptor);
  }
  Listening(const Listening&) = delete;
  Listening& operator=(const Listening&) = delete;
  ~Listening() { Driver::detach(descriptor); }

  Operation& accept() {
    Operation& made = operations.emplace_back(Kind::accept, &accepted, 0);
    made.descriptor = &descriptor;
    return made;
  }

  [[nodiscard]] sys::OwnedHandle dial() const {
    sys::OwnedHandle socket = sys::open_tcp_socket(address.family()).value();
    while (!sys::connect(socket.get(), address)) std::this_thread::yield();
    return socket;
  }

  Descriptor descriptor{sys::open_tcp_socket(Address::Family::ipv4).value()};
  Address address;
  sys::Accepted accepted;
  std::deque<Operation> operations;
};

/// The parameter says whether the sockets were first tied to the port of a driver that has gone.
class IocpDriver : public testing::TestWithParam<bool> {
 protected:
  IocpDriver() {
    if (!GetParam()) return;
    first.retire();
    driver.attach(link.descriptor);
    driver.attach(listening.descriptor);
  }

  Driver first{"", false};
  Driver second{"", false};
  Driver& driver = GetParam() ? second : first;
  Link link{first};
  Listening listening{first};
};

TEST_P(IocpDriver, AReceiveTakesABufferOnlyOnceBytesAreThere) {
  Operation& receive = link.parked_receive();
  driver.wait(1ms);
  EXPECT_FALSE(receive.attempted);
  EXPECT_EQ(buffer_pool_stats().buffers_in_use, 0U);
  link.arrive("hello");
  ASSERT_EQ(next_finished(driver), Finished{&receive});
  EXPECT_EQ(receive.buffer.view(), "hello");
}

TEST_P(IocpDriver, ACancelThatRacesWithBytesLosesNone) {
  constexpr int rounds = 3000;
  const std::string sent = test::noise(rounds);
  Rival sender(rounds,
               [&](int round) { link.arrive(sent.substr(static_cast<unsigned>(round), 1)); });
  std::string received(rounds, '\0');
  for (int round = 0; char& byte : received) {
    Operation& racer = link.operation(Kind::receive, &byte, 1);
    EXPECT_FALSE(Driver::start_now(racer));
    sender.start(round++);
    EXPECT_TRUE(Driver::cancel(link.descriptor, racer));
    finish(driver, link.operation(Kind::receive, &byte, 1));
  }
  EXPECT_TRUE(received == sent);
}

TEST_P(IocpDriver, ACancelThatRacesWithAConnectionLosesNone) {
  constexpr int rounds = 1000;
  Rival dialler(rounds, [&](int round) {
    const sys::OwnedHandle socket = listening.dial();
    EXPECT_TRUE(sys::send(socket.get(), std::to_string(round)));
  });
  for (int round = 0; round < rounds; ++round) {
    Operation& racer = listening.accept();
    EXPECT_FALSE(Driver::start_now(racer));
    dialler.start(round);
    EXPECT_TRUE(Driver::cancel(listening.descriptor, racer));
    finish(driver, listening.accept());

    Descriptor connection(std::move(listening.accepted.socket));
    driver.attach(connection);
    Operation receive(Kind::receive_pooled, nullptr, 0);
    receive.descriptor = &connection;
    finish(driver, receive);
    Driver::detach(connection);
    EXPECT_EQ(receive.buffer.view(), std::to_string(round));
  }
}

TEST_P(IocpDriver, ACancelledSendCountsExactlyWhatArrives) {
  const std::string flood = test::noise(std::size_t{32} << 20);
  Operation& send = link.operation(Kind::send, flood.data(), flood.size());
  ASSERT_FALSE(Driver::start_now(send));
  ASSERT_TRUE(Driver::cancel(link.descriptor, send));
  const std::string expected = flood.substr(0, send.transferred) + "next";

  std::string received(expected.size(), '\0');
  std::jthread reader([&] {
    for (std::span<char> rest = received; !rest.empty(); std::this_thread::yield()) {
      rest = rest.subspan(sys::receive(link.peer.get(), rest).value_or(0));
    }
  });
  finish(driver, link.operation(Kind::send, "next", 4));
  reader.join();
  EXPECT_TRUE(received == expected);
}

TEST_P(IocpDriver, AnOperationOutlivesTheThreadThatStartedIt) {
  Operation* receive = nullptr;
  Operation& accept = listening.accept();
  std::jthread([&] {
    receive = &link.parked_receive();
    EXPECT_FALSE(Driver::start_now(accept));
  }).join();

  link.arrive("later");
  ASSERT_EQ(next_finished(driver), Finished{receive});
  EXPECT_EQ(receive->buffer.view(), "later");
  const sys::OwnedHandle dialled = listening.dial();
  ASSERT_EQ(next_finished(driver), Finished{&accept});
  EXPECT_EQ(listening.accepted.remote, sys::local_address(dialled.get()));
}

TEST_P(IocpDriver, RetiringKeepsAConnectionThatTheKernelHadAccepted) {
  Operation& accept = listening.accept();
  ASSERT_FALSE(Driver::start_now(accept));
  const sys::OwnedHandle dialled = listening.dial();
  ASSERT_EQ(listed(driver.retire()), Finished{&accept});
  EXPECT_EQ(accept.status, Status::orphaned);

  Driver successor("", false);
  successor.attach(listening.descriptor);
  finish(successor, accept);
  EXPECT_EQ(listening.accepted.remote, sys::local_address(dialled.get()));
}

TEST_P(IocpDriver, ThePacketOfADetachedSocketReachesNobody) {
  ASSERT_TRUE(Driver::cancel(link.descriptor, link.parked_receive()));
  Driver::detach(link.descriptor);
  link.descriptor.handle = sys::OwnedHandle();

  Link tenant(driver);
  Operation& receive = tenant.parked_receive();
  driver.wait(20ms);
  EXPECT_FALSE(driver.has_work());
  EXPECT_TRUE(Driver::cancel(tenant.descriptor, receive));
}

INSTANTIATE_TEST_SUITE_P(, IocpDriver, testing::Bool(),
                         [](const auto& test) { return test.param ? "rehomed" : "at_home"; });

TEST(Iocp, TakesPacketsInBatches) {
  Driver driver("iocp", false);
  std::deque<Link> links;
  while (links.size() < 100) links.emplace_back(driver).parked_receive();
  for (const Link& link : links) link.arrive("x");
  for (const Link& link : links) {
    ASSERT_TRUE(test::eventually([&] { return sys::unread_bytes(link.descriptor.handle.get()); }));
  }
  for (std::size_t left = links.size(); left != 0;) left -= next_finished(driver).size();
  EXPECT_LT(driver.counters().polls.get(), links.size() / 2);
}

TEST(Iocp, LeavesAloneThePortThatAnotherPartOfTheProgramChose) {
  auto [ours, peer] = test::socket_pair();
  const sys::KernelObject theirs(
      ::CreateIoCompletionPort(sys::as_object(sys::number_of(ours.get())), nullptr, 0, 0));
  Driver driver("", false);
  Descriptor descriptor(std::move(ours));
  driver.attach(descriptor);
  Operation receive(Kind::receive_pooled, nullptr, 0);
  receive.descriptor = &descriptor;
  ASSERT_FALSE(Driver::start_now(receive));
  ASSERT_TRUE(sys::send(peer.get(), "ours"));
  EXPECT_EQ(next_finished(driver), Finished{&receive});
  Driver::detach(descriptor);

  OVERLAPPED_ENTRY entry{};
  ULONG taken = 0;
  EXPECT_FALSE(::GetQueuedCompletionStatusEx(theirs.get(), &entry, 1, &taken, 0, FALSE));
}

TEST(Iocp, WakesThatComeFirstEndOnlyTheNextWait) {
  Driver driver("", false);
  for (int wake = 0; wake < 100; ++wake) driver.wake();
  driver.wait(std::nullopt);
  const auto start = std::chrono::steady_clock::now();
  driver.wait(200ms);
  EXPECT_GT(std::chrono::steady_clock::now() - start, 100ms);
}

TEST(Iocp, IsTheOnlyChoice) {
  EXPECT_THAT([] { const Driver driver("epoll", false); },
              testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("one of iocp")));
}

}  // namespace
}  // namespace netpark::poll
