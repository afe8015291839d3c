#pragma once

#include <expected>
#include <system_error>

#include "http/request_sender.hpp"

namespace netpark::http {

/// Whether it redirects, and `request` can follow: a stream cannot be sent a second time.
[[nodiscard]] bool can_follow(const Outgoing& request, const ReceivedHead& response) noexcept;

/// Makes `request` the one that follows. If that fails, with a `ClientErrc`, it has not changed.
std::expected<void, std::error_code> follow(Outgoing& request, const ReceivedHead& response);

}  // namespace netpark::http
