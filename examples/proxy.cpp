// A TCP proxy. Small messages share the worker's batches, and large streams stay in the kernel.

#include <chrono>
#include <iostream>
#include <string>

#include <netpark/netpark.hpp>

#include "example.hpp"

namespace np = netpark;

constexpr std::chrono::seconds most_time_to_dial{10};

np::Task<> forward(np::Conn client, const std::string& upstream) {
  const auto server = co_await np::with_timeout(most_time_to_dial, np::dial(upstream));
  if (server) {
    (void)co_await np::relay(client, *server);  // It has passed any failure on to the peers.
  } else {
    np::log(np::LogLevel::warning, server.error().message());
    client.abort();
  }
}

np::Task<> proxy(np::Listener listener, std::string upstream) {
  (void)co_await np::serve(listener, [&](const np::Conn& conn) { return forward(conn, upstream); });
}

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: " << argv[0] << " HOST:PORT UPSTREAM_HOST:PORT\n";
    return 1;
  }
  const auto listener = example::listen(2, argv);
  if (!listener) return 1;
  np::run(example::until_signalled(listener->address(), proxy(*listener, argv[2])));
}
