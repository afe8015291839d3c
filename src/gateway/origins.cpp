#include "gateway/origins.hpp"

#include <algorithm>
#include <stdexcept>

#include "gateway/ascii.hpp"

namespace netpark::gateway {
namespace {

/// As a browser would send it, since one that is spelt otherwise would silently match nothing.
std::string canonical_origin(std::string_view written) {
  std::string origin = lower_cased(written);
  if (origin.ends_with('/')) origin.pop_back();
  if ((origin.starts_with("http://") && origin.ends_with(":80")) ||
      (origin.starts_with("https://") && origin.ends_with(":443"))) {
    origin.erase(origin.rfind(':'));
  }
  if (!authority_of(origin)) {
    throw std::invalid_argument("'" + std::string(written) +
                                "' is not an origin: write one as https://example.com or "
                                "http://localhost:3000, with no path and no wildcard");
  }
  return origin;
}

}  // namespace

std::optional<std::string_view> authority_of(std::string_view origin) noexcept {
  constexpr std::string_view separator = "://";
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789-._:[]";
  const std::size_t scheme_size = origin.find(separator);
  if (scheme_size == 0 || scheme_size == std::string_view::npos) return std::nullopt;
  const std::string_view scheme = origin.substr(0, scheme_size);
  const std::string_view authority = origin.substr(scheme_size + separator.size());
  const auto is_clean = [allowed](std::string_view part) {
    return part.find_first_not_of(allowed) == std::string_view::npos;
  };
  if (authority.empty() || !is_clean(scheme) || !is_clean(authority)) return std::nullopt;
  return authority;
}

Origins::Origins(const std::vector<std::string>& allowed) {
  for (const std::string& origin : allowed) {
    if (origin == "*") {
      has_wildcard_ = true;
    } else {
      names_.push_back(canonical_origin(origin));
    }
  }
}

bool Origins::names(std::string_view origin) const noexcept {
  return std::ranges::find(names_, origin) != names_.end();
}

bool Origins::names_host(std::string_view host) const noexcept {
  return std::ranges::any_of(names_,
                             [host](std::string_view name) { return authority_of(name) == host; });
}

}  // namespace netpark::gateway
