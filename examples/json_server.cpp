// nlohmann-json, which knows only of blocking streams, serving thousands of connections on two
// threads. It answers {"add": [1, 2]} with {"sum":3.0}, and a bad request with {"error":"..."}.

#include <chrono>
#include <cstdint>
#include <istream>
#include <numeric>
#include <vector>

#include <nlohmann/json.hpp>

#include <netpark/fiber.hpp>

#include "example.hpp"

namespace np = netpark;
using nlohmann::json;

// The parser would take any amount of input, and wait for it for ever.
constexpr std::uint64_t most_request_bytes = 16384;
constexpr std::chrono::minutes most_time_per_request{5};

/// Parsing and destroying a value do not recurse. Copying, comparing and printing one do, so doing
/// that to a request would let its sender overflow the stack with nesting.
json answer(const json& request) {
  const auto terms = request.at("add").get<std::vector<double>>();
  return {{"sum", std::accumulate(terms.begin(), terms.end(), 0.0)}};
}

bool wait_for_request(np::ConnStream& stream) {
  stream.set_read_limit(most_request_bytes);
  stream.conn().set_deadline(most_time_per_request);
  return (stream >> std::ws).good();
}

void converse(const np::Conn& conn) {
  np::ConnStream stream(conn);
  try {
    while (wait_for_request(stream)) {
      json request;
      stream >> request;  // Parks the fiber, deep inside the parser, whenever input runs out.
      stream << answer(request) << '\n';
    }
  } catch (const json::exception& failure) {
    const json reply = {{"error", stream.error() ? stream.error()->message() : failure.what()}};
    stream.clear();
    // The message may quote bytes that are not UTF-8.
    stream << reply.dump(-1, ' ', false, json::error_handler_t::replace) << '\n' << std::flush;
    (void)np::wait(conn.finish());  // Closing on unread input would reset, and lose the reply.
  }
}

void serve(const np::Listener& listener) {
  while (auto conn = np::wait(listener.accept())) np::go_fiber(converse, *conn);
}

int main(int argc, char** argv) {
  const auto listener = example::listen(argc, argv);
  if (!listener) return 1;
  // A spare thread cannot run a fiber, so the monitor would have nothing to rescue.
  np::run(example::until_signalled(listener->address(), np::fiber(serve, *listener)),
          {.workers = 2, .monitor = {.enabled = false}});
}
