#include <array>

#include "poll/back_ends.hpp"

namespace netpark::poll {

std::span<const BackEnd> back_ends() noexcept {
  static constexpr std::array all = {
      BackEnd{"epoll", open_edge_triggered_epoll},
      BackEnd{"epoll-lt", open_level_triggered_epoll},
      BackEnd{"poll", open_poll},
#ifdef NETPARK_KQUEUE
      BackEnd{"kqueue", open_kqueue},
#endif
  };
  return all;
}

}  // namespace netpark::poll
