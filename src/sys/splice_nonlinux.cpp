#include "sys/splice.hpp"

namespace netpark::sys {

const bool can_splice = false;

Outcome<SplicePipe> open_splice_pipe(std::size_t /*capacity*/) {
  return std::unexpected(std::errc::operation_not_supported);
}

Outcome<std::size_t> splice_in(Handle /*socket*/, const SplicePipe& /*pipe*/,
                               std::size_t /*most*/) {
  return std::unexpected(std::errc::operation_not_supported);
}

Outcome<std::size_t> splice_out(const SplicePipe& /*pipe*/, Handle /*socket*/,
                                std::size_t /*size*/) {
  return std::unexpected(std::errc::operation_not_supported);
}

}  // namespace netpark::sys
