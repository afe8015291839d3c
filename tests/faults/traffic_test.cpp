#include <functional>
#include <ostream>
#include <string>

#include <gtest/gtest.h>

#include "faults/scenarios.hpp"
#include "faults/trials.hpp"

namespace netpark::faults {
namespace {

struct Traffic {
  std::string name;
  Scenario scenario;
  /// A kind of call that it is there to make. If none is seen, netpark has found a way round the
  /// wrappers.
  Call telltale;
};

void PrintTo(const Traffic& traffic, std::ostream* out) { *out << traffic.name; }

Scenario over(Transport transport, Task<> (*scenario)(Exchange&, Transport)) {
  return [=](Exchange& exchange) { return scenario(exchange, transport); };
}

class UnderFaults : public testing::TestWithParam<Traffic> {
 protected:
  UnderFaults() { rehearse(GetParam().scenario); }
};

TEST_P(UnderFaults, BenignOnesLoseNothing) {
  bool is_seen = false;
  for_each_seed([&](std::uint64_t seed) {
    try_under_faults(GetParam().scenario, seed, Severity::benign);
    is_seen = is_seen || calls_of(GetParam().telltale) != 0;
  });
  EXPECT_TRUE(is_seen || is_replaying());
}

TEST_P(UnderFaults, FatalOnesLeaveAPrefixAndAnError) {
  std::uint64_t fatal_faults = 0;
  for_each_seed([&](std::uint64_t seed) {
    try_under_faults(GetParam().scenario, seed, Severity::fatal);
    fatal_faults += tally().fatal_faults;
  });
  EXPECT_TRUE(fatal_faults != 0 || is_replaying());
}

INSTANTIATE_TEST_SUITE_P(
    , UnderFaults,
    testing::Values(Traffic{"tcp_stream", over(Transport::tcp, stream_bytes), Call::wait_in_epoll},
                    Traffic{"unix_stream", over(Transport::unix_socket, stream_bytes),
                            Call::wait_in_poll},
                    Traffic{"tls_stream", over(Transport::tls, stream_bytes), Call::receive},
                    Traffic{"tcp_frames", over(Transport::tcp, echo_frames), Call::send},
                    Traffic{"tls_frames", over(Transport::tls, echo_frames), Call::watch},
                    Traffic{"tcp_file", over(Transport::tcp, relay_file), Call::splice},
                    Traffic{"unix_file", over(Transport::unix_socket, relay_file), Call::send_file},
                    Traffic{"tls_file", over(Transport::tls, relay_file), Call::read_file},
                    Traffic{"udp", echo_datagrams, Call::receive_datagrams},
                    Traffic{"http", echo_requests, Call::accept},
                    Traffic{"websocket", echo_messages, Call::connect},
                    Traffic{"gateway", publish_messages, Call::open_socket}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace netpark::faults
