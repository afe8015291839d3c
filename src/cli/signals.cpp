#include "signals.hpp"

#include <csignal>
#include <iostream>

#include "platform.hpp"

namespace netpark::cli {
namespace {

/// Fails in the end, and that makes its group cancel the work.
Task<Result<void>> watch(const Signals& signals) {
  while (co_await signals.receive() == dump_signal) std::cerr << dump_tasks();
  co_return std::unexpected(Error(Errc::cancelled));
}

}  // namespace

Task<Result<void>> until_signalled(Task<Result<void>> work) {
  const Signals signals({SIGINT, SIGTERM, dump_signal});
  co_return co_await with_group([&](Group& group) -> Task<Result<void>> {
    group.go(watch(signals));
    auto outcome = co_await work;
    if (outcome) group.cancel();
    co_return outcome;
  });
}

}  // namespace netpark::cli
