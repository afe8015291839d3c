#include <array>

#include "poll/back_ends.hpp"

namespace netpark::poll {

// It is for a loop of the user's own. The runtime's driver needs no poller here.
std::span<const BackEnd> back_ends() noexcept {
  static constexpr std::array all = {BackEnd{"poll", open_poll}};
  return all;
}

}  // namespace netpark::poll
