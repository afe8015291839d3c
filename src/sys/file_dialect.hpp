#pragma once

// What file_posix.cpp needs of each system. `file_<system>.cpp` provides it.

#include <sys/stat.h>

#include <cerrno>
#include <cstddef>
#include <ctime>

#include "sys/posix.hpp"

namespace netpark::sys {

/// Opens a directory for looking names up, which needs no right to list it.
extern const int search_only_flag;

std::timespec modification_time(const struct stat& status) noexcept;

/// The BSDs' `sendfile` fails even if it sent some. The count is valid for just these two errors.
inline Outcome<std::size_t> bsd_sendfile_outcome(int status, off_t sent) noexcept {
  const bool is_partial = status != 0 && (errno == EAGAIN || errno == EINTR) && sent != 0;
  if (status != 0 && !is_partial) return last_error();
  return static_cast<std::size_t>(sent);
}

}  // namespace netpark::sys
