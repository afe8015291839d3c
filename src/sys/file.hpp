#pragma once

// Regular files, for reading. These calls block for the disk.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <utility>

#include <netpark/base/bytes.hpp>

#include "sys/socket.hpp"

namespace netpark::sys {

/// Windows closes a file and a socket by different calls, so an `OwnedHandle` cannot hold one.
void close_file(Handle file) noexcept;

struct OpenFile {
  explicit OpenFile(Handle opened) noexcept : handle(opened) {}
  OpenFile(OpenFile&& other) noexcept
      : handle(std::exchange(other.handle, Handle::none)),
        size(other.size),
        modified(other.modified) {}
  ~OpenFile() {
    if (handle != Handle::none) close_file(handle);
  }

  Handle handle;
  std::uint64_t size = 0;
  std::chrono::system_clock::time_point modified;
};

// These two have the contracts of `File::open` and `File::open_beneath`, for paths with no NUL.

Outcome<OpenFile> open_file(const std::filesystem::path& path);
/// `relative` has no root.
Outcome<OpenFile> open_file_beneath(const std::filesystem::path& root,
                                    const std::filesystem::path& relative);

/// 0 at the end of the file.
Outcome<std::size_t> read_at(Handle file, std::uint64_t offset, MutableBytes into);
/// The first `size` bytes, at least one, until the last owner goes.
Outcome<std::shared_ptr<const std::byte>> map(Handle file, std::size_t size);

/// Sends up to `size` bytes, at least one, straight from the page cache. It gives 0 at the end of
/// the file, never waits for the socket and never raises SIGPIPE.
Outcome<std::size_t> send_file(Handle socket, Handle file, std::int64_t offset, std::size_t size);
/// `operation_would_block` until the socket is worth another `send_file`, or has failed.
Outcome<void> check_room(Handle socket);

}  // namespace netpark::sys
