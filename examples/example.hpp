#pragma once

// How every example starts and stops.

#include <csignal>
#include <iostream>
#include <utility>

#include <netpark/netpark.hpp>

namespace example {

/// Listens on the address that is the program's one argument, or says why not.
inline netpark::Result<netpark::Listener> listen(int argc, char** argv,
                                                 const netpark::ListenOptions& options = {}) {
  if (argc != 2) {
    std::cerr << "usage: " << argv[0] << " HOST:PORT\n";
    return std::unexpected(netpark::Error(std::errc::invalid_argument));
  }
  (void)netpark::raise_open_file_limit();  // If that is refused, the present limit still serves.
  auto listener = netpark::listen(argv[1], options);
  if (!listener) std::cerr << listener.error() << '\n';
  return listener;
}

/// Prints `address`, and runs `server` until SIGINT or SIGTERM. When this task ends, `run` cancels
/// and joins the others.
inline netpark::Task<> until_signalled(netpark::Address address, netpark::Task<> server) {
  const netpark::Signals signals({SIGINT, SIGTERM});
  std::cout << address << '\n' << std::flush;
  netpark::go(std::move(server));
  (void)co_await signals.receive();
}

}  // namespace example
