// One reactor on one thread, as in Redis. Tasks never overlap, so they share state without locks.

#include <cstdint>
#include <iostream>

#include <netpark/netpark.hpp>

#include "example.hpp"

namespace np = netpark;

np::Task<> echo(np::Conn conn, std::uint64_t& bytes_echoed) {
  while (auto chunk = co_await conn.read()) {
    if (!co_await conn.write(*chunk)) break;
    bytes_echoed += chunk->size();
  }
}

np::Task<> serve(np::Listener listener, std::uint64_t& bytes_echoed) {
  while (auto conn = co_await listener.accept()) np::go(echo(*conn, bytes_echoed));
}

int main(int argc, char** argv) {
  const auto listener = example::listen(argc, argv);
  if (!listener) return 1;
  std::uint64_t bytes_echoed = 0;
  np::run(example::until_signalled(listener->address(), serve(*listener, bytes_echoed)),
          {.workers = 1, .scheduling = np::Scheduling::pinned});
  std::cout << bytes_echoed << " bytes echoed\n";
}
