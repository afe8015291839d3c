#pragma once

// The driver of this build. seam.hpp says what a driver does.

#include "poll/seam.hpp"

#ifdef _WIN32
#include "poll/driver_windows.hpp"
#else
#include "poll/driver_posix.hpp"
#endif

namespace netpark::poll {

static_assert(ServesAnyThread<Driver> && ServesItsHolder<Driver>);

}  // namespace netpark::poll
