#pragma once

// The conditions of a GET or a HEAD, by RFC 9110, section 13.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include <netpark/http/headers.hpp>

namespace netpark::http {

/// What tells one version of a resource from another.
struct Validators {
  /// With its quotes, and any `W/`. Empty if there is none.
  std::string entity_tag;
  std::optional<std::chrono::sys_seconds> modified;
};

enum class Verdict : std::uint8_t {
  send_range,  ///< If one is asked for.
  send_whole,  ///< `If-Range` names another version.
  not_modified,
  failed,
};

Verdict judge_preconditions(const Headers& request, const Validators& current,
                            std::chrono::sys_seconds now) noexcept;

}  // namespace netpark::http
