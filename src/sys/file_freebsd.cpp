#include <fcntl.h>

#include "sys/file_dialect.hpp"

namespace netpark::sys {

const int search_only_flag = O_SEARCH;

std::timespec modification_time(const struct stat& status) noexcept { return status.st_mtim; }

}  // namespace netpark::sys
