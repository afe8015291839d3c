// An acceptor deals connections out to sub-reactors in turn, as in Netty and muduo. Each connection
// then stays on its sub-reactor's thread.

#include <algorithm>
#include <cstddef>
#include <thread>

#include <netpark/netpark.hpp>

#include "example.hpp"

namespace np = netpark;

np::Task<> echo(np::Conn conn) {
  while (auto chunk = co_await conn.read()) {
    if (!co_await conn.write(*chunk)) break;
  }
}

/// Runs on worker 0. A connection joins the poller of the worker that first uses it.
np::Task<> serve(np::Listener listener) {
  const std::size_t sub_reactors = np::worker_count() - 1;
  std::size_t accepted = 0;
  while (auto conn = co_await listener.accept()) {
    np::go_on(1 + (accepted++ % sub_reactors), echo(*conn));
  }
}

int main(int argc, char** argv) {
  const auto listener = example::listen(argc, argv);
  if (!listener) return 1;
  const std::size_t sub_reactors = std::max(std::thread::hardware_concurrency(), 1U);
  np::run(example::until_signalled(listener->address(), serve(*listener)),
          {.workers = 1 + sub_reactors, .scheduling = np::Scheduling::pinned, .pin_to_cpus = true});
}
