#pragma once

#include <string>
#include <vector>

namespace netpark::gateway::nats {

/// From a list with commas. Throws `std::invalid_argument`, without quoting the credentials that it
/// may hold, for no URL or an unknown scheme.
[[nodiscard]] std::vector<std::string> split_urls(const std::string& list);

}  // namespace netpark::gateway::nats
