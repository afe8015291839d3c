#include "gateway/nats_urls.hpp"

#include <sstream>
#include <stdexcept>
#include <utility>

namespace netpark::gateway::nats {

std::vector<std::string> split_urls(const std::string& list) {
  std::vector<std::string> urls;
  std::istringstream text(list);
  for (std::string url; std::getline(text >> std::ws, url, ',');) {
    // nats.c takes any scheme, such as `wss`, for a plain connection.
    if (url.contains("://") && !url.starts_with("nats://") && !url.starts_with("tls://")) {
      throw std::invalid_argument("a URL of NATS begins with nats:// or tls://");
    }
    if (!url.empty()) urls.push_back(std::move(url));
  }
  if (urls.empty()) throw std::invalid_argument("the list of NATS servers has no URL");
  return urls;
}

}  // namespace netpark::gateway::nats
