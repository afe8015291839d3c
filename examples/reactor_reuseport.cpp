// A reactor on each CPU, each with its own listener on the same port, as in nginx. The kernel deals
// out the connections, and the threads share nothing.

#include <cstddef>
#include <iostream>

#include <netpark/netpark.hpp>

#include "example.hpp"

namespace np = netpark;

constexpr np::ListenOptions shared_port{.reuse_port = true};

np::Task<> echo(np::Conn conn) {
  while (auto chunk = co_await conn.read()) {
    if (!co_await conn.write(*chunk)) break;
  }
}

np::Task<> serve(np::Listener listener) {
  while (auto conn = co_await listener.accept()) np::go(echo(*conn));
}

np::Task<int> serve_on_every_worker(np::Listener first) {
  for (std::size_t worker = 1; worker < np::worker_count(); ++worker) {
    const auto listener = np::listen(first.address(), shared_port);
    if (!listener) {
      std::cerr << listener.error() << '\n';
      co_return 1;
    }
    np::go_on(worker, serve(*listener));
  }
  co_await example::until_signalled(first.address(), serve(first));
  co_return 0;
}

int main(int argc, char** argv) {
  const auto listener = example::listen(argc, argv, shared_port);
  if (!listener) return 1;
  return np::run(serve_on_every_worker(*listener),
                 {.scheduling = np::Scheduling::pinned, .pin_to_cpus = true});
}
