#include <stdexcept>

#include "checkpoint.hpp"

namespace netpark::cli {

void stop_at_checkpoint() {
  throw std::runtime_error("--checkpoints needs job control, which Windows does not have");
}

Task<Result<void>> wait_at_live_checkpoint() {
  throw std::runtime_error("--live-checkpoints needs SIGCONT, which Windows does not have");
}

}  // namespace netpark::cli
