// One reactor does all the I/O, and a pool of threads runs the handlers, which may block.

#include <netpark/netpark.hpp>

#include "example.hpp"

namespace np = netpark;

/// Where a real server would compute, or call a database.
np::Buffer handle(np::Buffer request) { return request; }

np::Task<> echo(np::Conn conn, const np::BlockingPool& pool) {
  while (auto request = co_await conn.read()) {
    const auto reply = co_await np::blocking(pool, [&] { return handle(*request); });
    if (!reply || !co_await conn.write(*reply)) break;
  }
}

np::Task<> serve(np::Listener listener, const np::BlockingPool& pool) {
  while (auto conn = co_await listener.accept()) np::go(echo(*conn, pool));
}

int main(int argc, char** argv) {
  const auto listener = example::listen(argc, argv);
  if (!listener) return 1;
  const np::BlockingPool pool("handler", 4);
  np::run(example::until_signalled(listener->address(), serve(*listener, pool)),
          {.workers = 1, .scheduling = np::Scheduling::pinned});
}
