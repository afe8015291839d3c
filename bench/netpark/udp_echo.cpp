// A UDP echo server on a free loopback port. peers/go/udp_echo is its twin.

#include <iostream>

#include <netpark/netpark.hpp>

namespace np = netpark;

namespace {

np::Task<> echo(np::UdpSocket socket) {
  while (const auto datagram = co_await socket.receive()) {
    if (!co_await socket.send_to(datagram->data, datagram->from)) break;
  }
}

}  // namespace

int main() {
  const auto socket = np::listen_udp("127.0.0.1:0");
  if (!socket) {
    std::cerr << socket.error() << '\n';
    return 1;
  }
  std::cout << "listening on " << socket->local_address() << '\n' << std::flush;
  np::run(echo(*socket));
}
