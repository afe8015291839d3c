#pragma once

// For benchmarks that hold both ends of a connection.

#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "micro.hpp"

namespace micro {

inline np::Listener listen_locally(bool is_unix = false) {
  return must(
      np::listen(is_unix ? "unix:@netpark-micro-" + std::to_string(::getpid()) : "127.0.0.1:0"));
}

/// Reads to the end of the stream.
inline np::Task<std::uint64_t> count_bytes(np::Conn conn) {
  std::uint64_t total = 0;
  while (const auto chunk = co_await conn.read()) total += chunk->size();
  co_return total;
}

/// Each turn reads a whole message, and answers with one.
inline np::Task<> take_turns(np::Conn in, np::Conn out, std::string message, std::int64_t turns,
                             bool begins) {
  for (std::int64_t turn = 0; turn < turns; ++turn) {
    if (begins) must(co_await out.write(message));
    for (std::size_t got = 0; got < message.size();) got += must(co_await in.read()).size();
    if (!begins) must(co_await out.write(message));
  }
}

}  // namespace micro
