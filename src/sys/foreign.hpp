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
/// Makes it like those of socket.hpp: non-blocking, and with no SIGPIPE.
Outcome<void> take_charge_of(Handle socket);

enum class Readiness : std::uint8_t { to_read, to_write };

/// `operation_would_block`, unless it is ready or has failed.
Outcome<void> check_ready(Handle handle, Readiness readiness);

enum class FileKind : std::uint8_t {
  socket,
  regular,
  reopened,  ///< A pipe or a terminal, through a non-blocking open file of our own.
  shared,  ///< Anything else. Whether it blocks is asked at each call, since others may change it.
};

struct FileHandle {
  Handle handle;
  FileKind kind;
};

struct OwnedFile {
  OwnedHandle handle;
  FileKind kind;
};

/// Another descriptor for what is no socket: `reopened` where the system has a way.
Outcome<OwnedFile> copy_file_handle(Handle file);

// As `receive`, `peek` and `send`.

Outcome<std::size_t> read_file(FileHandle file, std::span<const MutableBytes> into);
Outcome<std::size_t> peek_file(FileHandle file);
Outcome<std::size_t> write_file(FileHandle file, std::span<const Bytes> slices);

}  // namespace netpark::sys
