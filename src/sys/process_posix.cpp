#include <sys/resource.h>

#include "sys/process.hpp"

namespace netpark::sys {

std::uint64_t open_file_limit() noexcept {
  rlimit limit{.rlim_cur = RLIM_INFINITY};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<std::uint64_t>(limit.rlim_cur);
}

}  // namespace netpark::sys
