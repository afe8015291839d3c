#pragma once

// The driver of this build. seam.hpp says what a driver does.

#include <utility>

#include "poll/seam.hpp"

#ifdef _WIN32
#include "poll/driver_windows.hpp"
#else
#include "poll/driver_posix.hpp"
#endif

namespace netpark::poll {

static_assert(ServesAnyThread<Driver> && ServesItsHolder<Driver>);

/// Detaches a descriptor that has no operation, and gives up its handle, which may then be closed.
inline sys::OwnedHandle take_handle(Descriptor& descriptor) noexcept {
  Driver::detach(descriptor);
  return std::move(descriptor.handle);
}

}  // namespace netpark::poll
