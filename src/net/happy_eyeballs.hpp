#pragma once

// Connecting to a name, by RFC 8305.
//
// Each lookup and each attempt is a task of one group, and reports over a rendezvous channel to the
// group's body, which alone keeps the state. Once that has a connection it cancels the group. A
// loser that has connected too is then left holding its report, and so closes it.

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <netpark/io/conn.hpp>
#include <netpark/net/resolve.hpp>

namespace netpark::detail {

/// How long the addresses of the second family wait for those of the first.
inline constexpr std::chrono::milliseconds resolution_delay{50};
/// The head start of each attempt over the next.
inline constexpr std::chrono::milliseconds attempt_delay{250};
/// Further ones are ignored, which bounds the sockets that an answer can make a dial open.
inline constexpr std::size_t most_addresses_of_a_family = 32;

struct RacePlan {
  std::string host;
  std::uint16_t port = 0;
  /// One or two, the preferred one first.
  std::vector<Address::Family> families;
  Resolver resolver;
  std::function<Task<Result<Conn>>(const Address&)> connect;
};

/// The first connection to be made, or else the most telling error, which names the host. Every
/// other attempt has ended by then.
Task<Result<Conn>> race_to_connect(RacePlan plan);

}  // namespace netpark::detail
