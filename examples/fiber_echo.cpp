// An echo server made of plain functions. Each runs on a fiber, which `wait` parks.

#include <netpark/fiber.hpp>

#include "example.hpp"

namespace np = netpark;

void echo(const np::Conn& conn) {
  while (auto chunk = np::wait(conn.read())) {
    if (!np::wait(conn.write(*chunk))) break;
  }
}

void serve(const np::Listener& listener) {
  while (auto conn = np::wait(listener.accept())) np::go_fiber(echo, *conn);
}

int main(int argc, char** argv) {
  const auto listener = example::listen(argc, argv);
  if (!listener) return 1;
  np::run(example::until_signalled(listener->address(), np::fiber(serve, *listener)));
}
