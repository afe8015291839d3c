#pragma once

#include "sys/socket.hpp"

namespace netpark::detail {

/// Takes what has arrived by now, and no more, however fast the peer sends.
void discard_unread_input(sys::Handle socket) noexcept;

/// Closes a socket that was written to, and whose peer may still send.
///
/// Input that meets a closed socket resets the connection, and a reset destroys the output that the
/// peer has not taken yet. Where that could happen, a task half-closes the socket and discards its
/// input until the output has arrived: for at most 5 seconds, or half of one more at shutdown.
/// Outside any runtime, that task runs on the one in the background.
void close_without_loss(sys::OwnedHandle socket) noexcept;

}  // namespace netpark::detail
