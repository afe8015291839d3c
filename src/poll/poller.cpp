#include <netpark/poll/poller.hpp>

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "base/text.hpp"
#include "poll/back_ends.hpp"

namespace netpark {

using poll::back_ends;
using poll::BackEnd;

std::size_t poll::choose(std::string_view name, std::span<const std::string_view> known) {
  const char* preferred = std::getenv("NETPARK_POLLER");  // NOLINT(concurrency-mt-unsafe)
  if (name.empty() && preferred != nullptr) name = preferred;
  std::string list;
  for (std::size_t place = 0; place < known.size(); ++place) {
    if (name.empty() || name == known[place]) return place;
    list.append(place == 0 ? "" : ", ").append(known[place]);
  }
  throw std::invalid_argument("unknown poller '" + detail::escape_controls(name) +
                              "' (expected one of " + list + ')');
}

std::vector<std::string_view> Poller::names() {
  std::vector<std::string_view> all;
  all.reserve(back_ends().size());
  for (const BackEnd& back_end : back_ends()) all.push_back(back_end.name);
  return all;
}

std::unique_ptr<Poller> Poller::open(std::string_view name) {
  return back_ends()[poll::choose(name, names())].open();
}

}  // namespace netpark
