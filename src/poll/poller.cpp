#include <netpark/poll/poller.hpp>

#include <array>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "base/text.hpp"
#include "poll/back_ends.hpp"

namespace netpark {
namespace {

struct BackEnd {
  std::string_view name;
  std::unique_ptr<Poller> (*open)();
};

constexpr std::array back_ends = {
    BackEnd{"epoll", poll::open_edge_triggered_epoll},
    BackEnd{"epoll-lt", poll::open_level_triggered_epoll},
    BackEnd{"poll", poll::open_poll},
};

}  // namespace

std::vector<std::string_view> Poller::names() {
  std::vector<std::string_view> all;
  all.reserve(back_ends.size());
  for (const BackEnd& back_end : back_ends) all.push_back(back_end.name);
  return all;
}

std::unique_ptr<Poller> Poller::open(std::string_view name) {
  const char* preferred = std::getenv("NETPARK_POLLER");  // NOLINT(concurrency-mt-unsafe)
  if (name.empty() && preferred != nullptr) name = preferred;
  std::string known;
  for (const BackEnd& back_end : back_ends) {
    if (name.empty() || name == back_end.name) return back_end.open();
    known.append(known.empty() ? "" : ", ").append(back_end.name);
  }
  throw std::invalid_argument("unknown poller '" + detail::escape_controls(name) +
                              "' (expected one of " + known + ')');
}

}  // namespace netpark
