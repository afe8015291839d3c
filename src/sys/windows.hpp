#pragma once

// The system's headers, less their most harmful macros, and what every user of them needs.

#ifndef NTDDI_VERSION
#define NTDDI_VERSION 0x0A000005  // Windows 10 1803.
#endif

// clang-format off: winsock2.h has to come first.
#include <winsock2.h>
#include <windows.h>
#include <ws2tcpip.h>
#include <mstcpip.h>
#include <mswsock.h>
#include <afunix.h>
// clang-format on

#include <bit>
#include <chrono>
#include <cstddef>
#include <memory>
#include <system_error>

#include "sys/socket.hpp"

#undef min
#undef max
#undef near
#undef far
#undef NEAR
#undef FAR
#define NEAR
#define FAR

namespace netpark::sys {

// A handle has 32 significant bits, so that programs of both widths can share it.

inline SOCKET number_of(Handle handle) noexcept {
  return static_cast<SOCKET>(static_cast<std::intptr_t>(handle));
}
inline HANDLE as_object(SOCKET socket) noexcept {
  return reinterpret_cast<HANDLE>(socket);  // NOLINT(performance-no-int-to-ptr)
}

/// Null if the system has no such function.
template <class Function>
Function* find_function(const wchar_t* library, const char* name) noexcept {
  return std::bit_cast<Function*>(::GetProcAddress(::GetModuleHandleW(library), name));
}

bool is_wine() noexcept;

/// Winsock needs this before its first call. It is never stopped, since threads may use it during
/// exit.
void start_sockets() noexcept;

/// The nearest portable name of an error of Winsock or of the system.
std::errc to_errc(int error) noexcept;

/// Where there is no connection, Winsock calls a refusal a reset.
inline std::errc for_datagrams(std::errc error) noexcept {
  return error == std::errc::connection_reset ? std::errc::connection_refused : error;
}

inline std::unexpected<std::errc> last_error() noexcept {
  return std::unexpected(to_errc(::WSAGetLastError()));
}

inline Outcome<void> succeeded(int status) noexcept {
  return status == 0 ? Outcome<void>() : last_error();
}

[[noreturn]] inline void throw_last_error(const char* call) {
  throw std::system_error(::WSAGetLastError(), std::system_category(), call);
}

/// Owns what a call that opens a socket returned, or throws its error.
inline OwnedHandle own_or_throw(SOCKET socket, const char* call) {
  if (socket == INVALID_SOCKET) throw_last_error(call);
  return OwnedHandle(static_cast<Handle>(socket));
}

/// A socket that is non-blocking, is not inherited, and can take overlapped calls.
Outcome<OwnedHandle> open_socket(int family, int type);

template <class Value>
Outcome<void> set_native_option(Handle socket, int level, int name, const Value& value) {
  const auto* bytes = reinterpret_cast<const char*>(&value);
  return succeeded(::setsockopt(number_of(socket), level, name, bytes, sizeof(value)));
}

template <class Value>
Outcome<Value> native_option(Handle socket, int level, int name) {
  Value value{};
  int size = sizeof(value);
  auto* bytes = reinterpret_cast<char*>(&value);
  if (::getsockopt(number_of(socket), level, name, bytes, &size) != 0) return last_error();
  return value;
}

/// `WSAIoctl`. `Output` is `std::byte` for a code that gives nothing back.
template <class Output = std::byte, class Input>
Outcome<Output> control(Handle socket, DWORD code, Input input) {
  Output output{};
  DWORD size = 0;
  if (::WSAIoctl(number_of(socket), code, &input, sizeof(input), &output, sizeof(output), &size,
                 nullptr, nullptr) != 0) {
    return last_error();
  }
  return output;
}

/// A function of the provider that made the socket.
template <class Pointer>
Outcome<Pointer> find_extension(Handle socket, const GUID& id) noexcept {
  return control<Pointer>(socket, SIO_GET_EXTENSION_FUNCTION_POINTER, id);
}

struct CloseKernelObject {
  void operator()(HANDLE object) const noexcept { ::CloseHandle(object); }
};
using KernelObject = std::unique_ptr<void, CloseKernelObject>;

inline KernelObject own_or_throw(HANDLE object, const char* call) {
  if (object == nullptr) throw_last_error(call);
  return KernelObject(object);
}

/// The time limit of a wait is rounded to the system's tick of 15.6 ms. This object's is not.
class PreciseTimer {
 public:
  PreciseTimer();

  /// It ends one wait.
  [[nodiscard]] HANDLE get() const noexcept { return timer_.get(); }
  /// Replaces any earlier time.
  void set(std::chrono::nanoseconds delay) noexcept;

 private:
  KernelObject timer_;
};

}  // namespace netpark::sys
