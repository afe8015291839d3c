#pragma once

// What the load needs of HTTP/1.1. It is defined only if `has_http`.

#include <memory>
#include <optional>
#include <string>

#include <netpark/netpark.hpp>

#include "checker.hpp"
#include "target.hpp"

namespace netpark::cli {

[[nodiscard]] std::string get_request(const Target& target);

/// Expects responses with status 200, and with `body` if there is one, which it borrows.
[[nodiscard]] std::unique_ptr<Checker> make_response_checker(
    const std::optional<std::string>& body);

/// The WebSocket handshake. Throws `WrongReply` if the server declines.
Task<Result<void>> upgrade_to_websocket(Conn conn, const Target& target);

}  // namespace netpark::cli
