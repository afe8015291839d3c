#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <cerrno>
#include <cstddef>
#include <system_error>

#include "sys/socket.hpp"

namespace netpark::sys {

inline int number_of(Handle handle) noexcept { return static_cast<int>(handle); }

inline std::unexpected<std::errc> last_error() noexcept {
  return std::unexpected(static_cast<std::errc>(errno));
}

[[noreturn]] inline void throw_last_error(const char* call) {
  throw std::system_error(errno, std::generic_category(), call);
}

/// Owns what a call that opens a descriptor returned, or throws its error.
inline OwnedHandle own_or_throw(int number, const char* call) {
  if (number < 0) throw_last_error(call);
  return OwnedHandle(Handle{number});
}

template <class Slice>
iovec to_iovec(const Slice& slice) noexcept {
  return {const_cast<std::byte*>(slice.data()), slice.size()};
}

}  // namespace netpark::sys
