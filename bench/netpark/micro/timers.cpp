#include <chrono>
#include <cstdint>

#include "micro.hpp"

namespace micro::timers {

/// Moves the read deadline of a live TCP connection.
np::Task<> deadline(Run& run) {
  const auto listener = np::listen("127.0.0.1:0");
  require(listener.has_value(), "listen");
  auto conn = co_await np::dial(listener->address());
  require(conn.has_value(), "dial");

  for (std::int64_t done = 0; done < run.count; ++done) {
    conn->set_read_deadline(std::chrono::seconds(30));
  }
}

const Registration registration{{"deadline", deadline}};

}  // namespace micro::timers
