#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <netpark/http/request.hpp>

#include "gateway/origins.hpp"
#include "gateway/refusal.hpp"

namespace netpark::gateway {

/// The token of a request: from its `Authorization`, its subprotocols, its query, or else, if it
/// comes from one of `allowed`, its cookie.
[[nodiscard]] OrRefusal<std::string> token_of(const http::Request& request, const Origins& allowed);

/// Which of the subprotocols that a WebSocket's request offers is to be confirmed.
[[nodiscard]] std::optional<std::string_view> choose_subprotocol(const http::Request& request);

}  // namespace netpark::gateway
