#pragma once

// Descriptors that came from elsewhere, on POSIX systems. `O_NONBLOCK` belongs to the open file,
// which other processes may share, so these neither assume it nor, for a file, set it.

#include <cstddef>
#include <cstdint>
#include <span>

#include <netpark/base/bytes.hpp>

#include "sys/socket.hpp"

namespace netpark::sys {

enum class Medium : std::uint8_t { connection, listener, other_socket, file };

/// A `connection` and a `listener` are stream sockets. A `file` may be a pipe or a device.
Outcome<Medium> medium_of(Handle handle);
Outcome<Address> remote_address(Handle socket);
bool is_write_only(Handle file);
bool is_standard_stream(Handle handle);

/// Closed on exec, and never with the number of a standard stream.
Outcome<OwnedHandle> duplicate(Handle handle);
/// The same pipe or terminal as a non-blocking open file of our own, where the system has a way.
/// Otherwise `duplicate`.
Outcome<OwnedHandle> reopen(Handle file);
/// Makes it like those of socket.hpp: non-blocking, and with no SIGPIPE.
Outcome<void> take_charge_of(Handle socket);

enum class Readiness : std::uint8_t { to_read, to_write };

/// `operation_would_block`, unless it is ready or has failed.
Outcome<void> check_ready(Handle handle, Readiness readiness);

// As `receive`, `peek` and `send`.

Outcome<std::size_t> read_file(Handle file, std::span<const MutableBytes> into);
Outcome<std::size_t> peek_file(Handle file);
Outcome<std::size_t> write_file(Handle file, std::span<const Bytes> slices);

}  // namespace netpark::sys
