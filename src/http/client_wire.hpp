#pragma once

// What the HTTP client and the WebSocket client both do on the wire.

#include <cstddef>
#include <expected>
#include <string_view>
#include <system_error>

#include <netpark/base/buffer.hpp>
#include <netpark/http/headers.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/net/dial.hpp>
#include <netpark/runtime/task.hpp>
#include <netpark/tls/context.hpp>

#include "http/absolute_url.hpp"
#include "http/head.hpp"

namespace netpark::http {

/// Dials, and for a secure origin, does the TLS handshake.
Task<Result<Conn>> connect_to(const Origin& origin, const tls::ClientContext& context,
                              const DialOptions& options);

[[nodiscard]] bool means_peer_has_gone(std::error_code cause) noexcept;

/// Whether it has no `Host`, or a single valid one.
[[nodiscard]] bool has_valid_host(const Headers& headers) noexcept;

/// `method` is a token, `headers` pass `has_valid_host`, and `own_lines` are whole header lines.
Buffer encode_request_head(std::string_view method, const Url& url, const Headers& headers,
                           std::string_view own_lines);

struct ReceivedHead {
  Head head;  // Its views are of the memory of `headers`.
  Headers headers;
};

/// Reads past a few interim responses to a final one, or to 101, and nothing after its head. Fails
/// with a `ClientErrc`, with `unexpected_eof`, or as a read does.
Task<std::expected<ReceivedHead, std::error_code>> read_response_head(
    const Conn& conn, std::size_t limit, std::string_view method = "GET");

/// An error that names `origin`. `operation` is a literal.
std::unexpected<Error> failure_at(const Origin& origin, const char* operation,
                                  std::error_code cause);

}  // namespace netpark::http
