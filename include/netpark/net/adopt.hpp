#pragma once

// Descriptors that were opened elsewhere. Not on Windows.
//
// These functions take the descriptor over, and its number is then no longer the caller's. If they
// fail, it is left open. So are 0, 1 and 2, lest the next socket take a standard stream's place.

#include <netpark/base/error.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/io/socket_options.hpp>
#include <netpark/net/listener.hpp>

namespace netpark {

/// A connected stream socket, a pipe, a terminal or a file, as a connection. A socket becomes
/// non-blocking, for whoever shares it too, and keeps its options; the others keep their flags. A
/// regular file is always ready, so its calls hold up the worker while the disk works. A
/// connection keeps no boundaries between writes, even on SCTP.
Result<Conn> adopt(int descriptor);

/// A socket that is listening already, such as one from systemd. It becomes non-blocking. Closing
/// it leaves a Unix socket's file.
Result<Listener> adopt_listener(int descriptor, const SocketOptions& options = {});

}  // namespace netpark
