#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <string>

#include <netpark/net/udp.hpp>

#include "support/io_harness.hpp"

namespace netpark::test {

using namespace std::chrono_literals;

inline Task<> echo_datagrams(UdpSocket socket) {
  while (auto datagram = co_await socket.receive()) {
    must(co_await socket.send_to(datagram->data, datagram->from));
  }
}

class UdpFixture : public testing::Test {
 protected:
  explicit UdpFixture(const RuntimeOptions& options = {.workers = 2}) : runtime(options) {}

  Datagram next_datagram(const UdpSocket& socket) { return must(runtime.await(socket.receive())); }
  std::string next_text(const UdpSocket& socket) {
    return std::string(next_datagram(socket).data.view());
  }
  /// The client sends "0", "1" and so on.
  void send_numbers(int count) {
    for (int number = 0; number < count; ++number) must(wait(client.send(std::to_string(number))));
  }

  IoRuntime runtime;
  UdpSocket server = must(listen_udp("127.0.0.1:0"));
  UdpSocket client = must(dial_udp(server.local_address()));
};

}  // namespace netpark::test
