#include <netpark/poll/poller.hpp>

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "base/text.hpp"
#include "poll/back_ends.hpp"

namespace netpark {

using poll::back_ends;
using poll::BackEnd;

std::vector<std::string_view> Poller::names() {
  std::vector<std::string_view> all;
  all.reserve(back_ends().size());
  for (const BackEnd& back_end : back_ends()) all.push_back(back_end.name);
  return all;
}

std::unique_ptr<Poller> Poller::open(std::string_view name) {
  const char* preferred = std::getenv("NETPARK_POLLER");  // NOLINT(concurrency-mt-unsafe)
  if (name.empty() && preferred != nullptr) name = preferred;
  std::string known;
  for (const BackEnd& back_end : back_ends()) {
    if (name.empty() || name == back_end.name) return back_end.open();
    known.append(known.empty() ? "" : ", ").append(back_end.name);
  }
  throw std::invalid_argument("unknown poller '" + detail::escape_controls(name) +
                              "' (expected one of " + known + ')');
}

}  // namespace netpark
