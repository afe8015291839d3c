#include "poll/file_call.hpp"

namespace netpark::poll {

// Windows cannot say when a file is ready, so nothing there adopts one.
sys::Outcome<std::size_t> make_file_call(Operation& /*operation*/) {
  return std::unexpected(std::errc::not_a_socket);
}

}  // namespace netpark::poll
