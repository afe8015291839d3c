#include "signals.hpp"

#include <csignal>
#include <iostream>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include "attendants.hpp"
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
  co_return co_await with_attendants([&](Group& attendants) {
    attendants.go(watch(signals));
    return std::move(work);
  });
}

Result<void> run_until_signalled(Task<Result<void>> work, const RuntimeOptions& options) {
  (void)raise_open_file_limit();  // If that is refused, the present limit still serves.
  try {
    return run(until_signalled(std::move(work)), options);
  } catch (const std::system_error& refusal) {
    throw std::runtime_error(std::string("cannot start a thread or a poller: ") + refusal.what());
  }
}

}  // namespace netpark::cli
