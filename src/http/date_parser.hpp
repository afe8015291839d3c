#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace netpark::http {

/// Takes exactly the three forms of RFC 9110, section 5.6.7. A year of two digits gives the latest
/// time that is at most 50 years after `now`.
std::optional<std::chrono::sys_seconds> parse_date(std::string_view text,
                                                   std::chrono::sys_seconds now) noexcept;

}  // namespace netpark::http
