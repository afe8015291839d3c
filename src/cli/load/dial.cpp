#include "dial.hpp"

#include <atomic>
#include <cstdint>
#include <utility>

#include <netpark/tls/handshake.hpp>

#include "components.hpp"
#include "progress.hpp"

namespace netpark::cli {
namespace {

/// More would overflow a short listen queue, and each dropped SYN costs a second.
constexpr std::size_t concurrent_dials = 64;

}  // namespace

Task<Result<Conn>> dial_target(const Plan& plan, std::size_t number, SocketOptions socket) {
  const Target& target = plan.target;
  const DialOptions options{.local = plan.source_of(number), .socket = socket};
  auto conn = co_await dial(target.address, options);
  if constexpr (has_tls) {
    if (conn && target.uses_tls) {
      conn = co_await tls::connect(std::move(*conn), target.server_name, plan.tls);
    }
  }
  co_return conn;
}

Task<Result<void>> connect_all(const Plan& plan, Connect connect) {
  std::atomic<std::uint64_t> connected = 0;
  const Progress progress("connecting", "connections", [&connected] { return connected.load(); });
  const auto connect_and_count = [&](std::size_t number) -> Task<Result<void>> {
    auto outcome = co_await connect(number);
    if (outcome) ++connected;
    co_return outcome;
  };
  const auto start_in_turn = [&](Group& group) -> Task<Result<void>> {
    for (std::size_t number = 0; number < plan.connections; ++number) {
      auto vacant = co_await group.vacancy();
      if (!vacant) co_return vacant;
      group.go(connect_and_count(number));
    }
    co_return {};
  };
  co_return co_await with_group(start_in_turn, {.limit = concurrent_dials});
}

}  // namespace netpark::cli
