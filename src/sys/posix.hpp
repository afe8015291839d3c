#pragma once

#include <netdb.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <span>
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

inline Outcome<OwnedHandle> owned(int number) noexcept {
  if (number < 0) return last_error();
  return OwnedHandle(Handle{number});
}

inline Outcome<void> succeeded(int status) noexcept {
  return status == 0 ? Outcome<void>() : last_error();
}

inline Outcome<std::size_t> counted(ssize_t count) noexcept {
  if (count < 0) return last_error();
  return static_cast<std::size_t>(count);
}

template <class Value>
Outcome<void> set_native_option(Handle socket, int level, int name, const Value& value) noexcept {
  return succeeded(::setsockopt(number_of(socket), level, name, &value, sizeof(value)));
}

template <class Value = int>
Outcome<Value> native_option(Handle socket, int level, int name) noexcept {
  Value value{};
  socklen_t size = sizeof(value);
  if (::getsockopt(number_of(socket), level, name, &value, &size) != 0) return last_error();
  return value;
}

/// What an `ioctl` that counts bytes says, or 0.
inline std::size_t queue_size(Handle handle, unsigned long request) noexcept {
  int count = 0;
  return ::ioctl(number_of(handle), request, &count) == 0 ? static_cast<std::size_t>(count) : 0;
}

template <class Slice>
iovec to_iovec(const Slice& slice) noexcept {
  return {const_cast<std::byte*>(slice.data()), slice.size()};
}

/// macOS refuses a call for more bytes than an `int` can count.
inline constexpr std::size_t most_bytes = std::size_t{1} << 30;

/// The first of some slices, as many as one call takes, cut to at most `limit` bytes in all.
class Vectors {
 public:
  template <class Slice>
  explicit Vectors(std::span<const Slice> slices, std::size_t limit = most_bytes) noexcept {
    for (; count_ < std::min(slices.size(), most_slices) && limit != 0; ++count_) {
      iovec& vector = room_[count_] = to_iovec(slices[count_]);
      vector.iov_len = std::min(vector.iov_len, limit);
      limit -= vector.iov_len;
    }
  }

  std::span<iovec> get() noexcept { return {room_.data(), count_}; }

 private:
  std::array<iovec, most_slices> room_;
  std::size_t count_ = 0;
};

inline Outcome<std::size_t> read_vectors(Handle file, std::span<const iovec> vectors) noexcept {
  if (vectors.size() == 1) {  // The kernel then has no list to copy.
    return counted(::read(number_of(file), vectors.front().iov_base, vectors.front().iov_len));
  }
  return counted(::readv(number_of(file), vectors.data(), static_cast<int>(vectors.size())));
}

inline Outcome<std::size_t> write_vectors(Handle file, std::span<const iovec> vectors) noexcept {
  return counted(::writev(number_of(file), vectors.data(), static_cast<int>(vectors.size())));
}

}  // namespace netpark::sys
