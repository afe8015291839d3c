#include "gateway/node.hpp"

#include <string>
#include <utility>

#include "gateway/settings.hpp"

namespace netpark::gateway {

Node::Node(Settings given)
    : settings(worked_out(std::move(given))),
      access(settings),
      hub(settings, metrics),
      memory(settings.limits.memory) {}

http::Response Node::refuse(const http::Request& request, const Refusal& refusal) {
  constexpr std::size_t longest_logged_path = 300;
  metrics.count_refusal(refusal.status);
  // The query is left out, since it may hold a token.
  log.warn("refused " + std::string(request.method()) + ' ' +
           std::string(request.path().substr(0, longest_logged_path)) + " from " +
           access.client_of(request) + " with " + std::to_string(refusal.status) + ": " +
           refusal.reason);
  return response_for(refusal);
}

}  // namespace netpark::gateway
