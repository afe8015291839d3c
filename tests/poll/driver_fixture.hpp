#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <deque>
#include <utility>
#include <vector>

#include "poll/driver.hpp"
#include "support/socket_pair.hpp"

namespace netpark::poll {

using namespace std::chrono_literals;
using Kind = Operation::Kind;
using Status = Operation::Status;
using Finished = std::vector<Operation*>;

inline Finished listed(Operations operations) {
  Finished list;
  while (Operation* operation = operations.pop_front()) list.push_back(operation);
  return list;
}

/// A socket and its peer.
class Link {
 public:
  explicit Link(Driver& driver) : Link(test::socket_pair()) { driver.attach(descriptor); }
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link() { Driver::detach(descriptor); }

  Operation& operation(Kind kind, const void* target = nullptr, std::size_t size = 0) {
    Operation& made = operations_.emplace_back(kind, target, size);
    made.descriptor = &descriptor;
    return made;
  }
  Operation& parked_receive() {
    Operation& receive = operation(Kind::receive_pooled);
    EXPECT_FALSE(Driver::start_now(receive));
    return receive;
  }
  void arrive(Bytes bytes) const { EXPECT_EQ(sys::send(peer.get(), bytes), bytes.size()); }

  Descriptor descriptor;
  sys::OwnedHandle peer;

 private:
  explicit Link(std::pair<sys::OwnedHandle, sys::OwnedHandle> ends)
      : descriptor(std::move(ends.first)), peer(std::move(ends.second)) {}

  std::deque<Operation> operations_;
};

}  // namespace netpark::poll
