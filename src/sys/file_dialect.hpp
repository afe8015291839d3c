#pragma once

// What file_posix.cpp needs of each system. `file_<system>.cpp` provides it.

#include <sys/stat.h>

#include <ctime>

namespace netpark::sys {

/// Opens a directory for looking names up, which needs no right to list it.
extern const int search_only_flag;

std::timespec modification_time(const struct stat& status) noexcept;

}  // namespace netpark::sys
