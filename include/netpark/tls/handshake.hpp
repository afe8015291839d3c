#pragma once

// Each of these gives a `Conn` like any other, whose reads can also fail with `Errc::truncated`.
// They fail with a `tls::Errc`, with `timeout` after the context's limit, or as a read does.

#include <string>
#include <string_view>

#include <netpark/base/error.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/net/dial.hpp>
#include <netpark/runtime/task.hpp>
#include <netpark/tls/context.hpp>
#include <netpark/tls/error.hpp>

namespace netpark::tls {

/// The server's handshake. Call it in the connection's own task, and not in the loop that accepts.
///
/// If it succeeds, `conn` belongs to the result: its deadlines are cleared, and no copy of it may
/// be used. If it fails, `conn` closes with its last copy.
Task<Result<Conn>> accept(Conn conn, ServerContext context);

/// The client's handshake, which takes `conn` as `accept` does. The server's certificate must cover
/// `server_name`, a host's name or an IP address.
Task<Result<Conn>> connect(Conn conn, std::string server_name, ClientContext context = {});

/// `netpark::dial` to `host:port`, and then `connect` for that host.
Task<Result<Conn>> dial(std::string_view address, ClientContext context = {},
                        const DialOptions& options = {});

}  // namespace netpark::tls
