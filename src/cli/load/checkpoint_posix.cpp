#include <csignal>
#include <iostream>

#include "checkpoint.hpp"

namespace netpark::cli {

void stop_at_checkpoint() { std::raise(SIGSTOP); }

Task<Result<void>> wait_at_live_checkpoint() {
  const Signals signals({SIGCONT});
  std::cout << "checkpoint\n" << std::flush;
  const auto continued = co_await signals.receive();
  if (!continued) co_return std::unexpected(continued.error());
  co_return {};
}

}  // namespace netpark::cli
