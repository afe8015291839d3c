#pragma once

#include <gtest/gtest.h>

#include <chrono>

#include <netpark/net/dial.hpp>
#include <netpark/net/listener.hpp>

#include "support/io_harness.hpp"
#include "sys/native.hpp"

namespace netpark::test {

using namespace std::chrono_literals;

template <class Socket>
sys::Handle handle_of(const Socket& socket) {
  return static_cast<sys::Handle>(socket.native_handle());
}

template <class Socket>
auto number_of(const Socket& socket) {
  return sys::number_of(handle_of(socket));
}

/// An option of a `Conn` or a `Listener`, as the kernel has it.
template <class Value = int, class Socket>
Value option_of(const Socket& socket, int level, int name) {
  Value value{};
  socklen_t size = sizeof(value);
  EXPECT_EQ(::getsockopt(number_of(socket), level, name, reinterpret_cast<char*>(&value), &size),
            0);
  return value;
}

class TcpFixture : public testing::Test {
 protected:
  explicit TcpFixture(const RuntimeOptions& options = {.workers = 2}) : runtime(options) {}

  /// With the default options at both ends.
  ConnPair connect() { return runtime.await(connect_to(listener, {})); }

  IoRuntime runtime;
  Listener listener = must(listen("127.0.0.1:0"));
};

}  // namespace netpark::test
