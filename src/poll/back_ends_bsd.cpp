#include <array>

#include "poll/back_ends.hpp"

namespace netpark::poll {

std::span<const BackEnd> back_ends() noexcept {
  static constexpr std::array all = {BackEnd{"kqueue", open_kqueue}, BackEnd{"poll", open_poll}};
  return all;
}

}  // namespace netpark::poll
