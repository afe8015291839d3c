#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <tuple>
#include <utility>
#include <vector>

#include <netpark/poll/poller.hpp>

#include "support/socket_pair.hpp"

namespace netpark {

using namespace std::chrono_literals;
using Interest = Poller::Interest;
using Tokens = std::vector<std::uint64_t>;

struct SocketPair {
  SocketPair() { std::tie(near, far) = test::socket_pair(); }

  [[nodiscard]] int socket() const { return std::to_underlying(near.get()); }
  void arrive() const { EXPECT_EQ(sys::send(far.get(), "x"), 1U); }

  sys::OwnedHandle near;
  sys::OwnedHandle far;
};

class EveryPoller : public testing::TestWithParam<std::string_view> {
 protected:
  Tokens ready(bool Poller::Event::* flag) {
    Tokens tokens;
    for (const Poller::Event& event : poller->wait(0s)) {
      if (event.*flag) tokens.push_back(event.token);
    }
    std::ranges::sort(tokens);
    return tokens;
  }
  Tokens readable() { return ready(&Poller::Event::readable); }

  std::unique_ptr<Poller> poller = Poller::open(GetParam());
  SocketPair pair;
};

}  // namespace netpark
