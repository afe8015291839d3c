#include <algorithm>
#include <array>
#include <cstdint>
#include <ratio>
#include <utility>

#include "sys/windows.hpp"

namespace netpark::sys {
namespace {

using enum std::errc;

constexpr auto causes = std::to_array<std::pair<int, std::errc>>({
    {WSAEWOULDBLOCK, operation_would_block},
    {WSAECONNRESET, connection_reset},
    {WSAECONNABORTED, connection_aborted},
    {WSAECONNREFUSED, connection_refused},
    {WSAESHUTDOWN, broken_pipe},
    {WSAEACCES, permission_denied},
    {WSAEADDRINUSE, address_in_use},
    {WSAEADDRNOTAVAIL, address_not_available},
    {WSAEAFNOSUPPORT, address_family_not_supported},
    {WSAEPFNOSUPPORT, address_family_not_supported},
    {WSAEALREADY, connection_already_in_progress},
    {WSAEBADF, bad_file_descriptor},
    {WSAEDESTADDRREQ, destination_address_required},
    {WSAEFAULT, bad_address},
    {WSAEHOSTDOWN, host_unreachable},
    {WSAEHOSTUNREACH, host_unreachable},
    {WSAEINTR, interrupted},
    {WSAEINVAL, invalid_argument},
    {WSAEISCONN, already_connected},
    {WSAEMFILE, too_many_files_open},
    {WSAEMSGSIZE, message_size},
    {WSAENAMETOOLONG, filename_too_long},
    {WSAENETDOWN, network_down},
    {WSANOTINITIALISED, network_down},
    {WSAENETRESET, network_reset},
    {WSAENETUNREACH, network_unreachable},
    {WSAENOBUFS, no_buffer_space},
    {WSAENOPROTOOPT, no_protocol_option},
    {WSAENOTCONN, not_connected},
    {WSAENOTSOCK, not_a_socket},
    {WSAEOPNOTSUPP, operation_not_supported},
    {WSAEPROTONOSUPPORT, protocol_not_supported},
    {WSAESOCKTNOSUPPORT, protocol_not_supported},
    {WSAEPROTOTYPE, wrong_protocol_type},
    {WSAETIMEDOUT, timed_out},
    // An overlapped call may give the system's own name for the same thing.
    {ERROR_NETNAME_DELETED, connection_reset},
    {ERROR_CONNECTION_ABORTED, connection_aborted},
    {ERROR_CONNECTION_REFUSED, connection_refused},
    {ERROR_PORT_UNREACHABLE, connection_refused},
    {ERROR_HOST_UNREACHABLE, host_unreachable},
    {ERROR_NETWORK_UNREACHABLE, network_unreachable},
    {ERROR_SEM_TIMEOUT, timed_out},
    {ERROR_MORE_DATA, message_size},
    {ERROR_OPERATION_ABORTED, operation_canceled},
    {ERROR_ACCESS_DENIED, permission_denied},
    {ERROR_FILE_NOT_FOUND, no_such_file_or_directory},
    {ERROR_PATH_NOT_FOUND, no_such_file_or_directory},
    {ERROR_INVALID_HANDLE, bad_file_descriptor},
    {ERROR_INVALID_PARAMETER, invalid_argument},
    {ERROR_NOT_ENOUGH_MEMORY, not_enough_memory},
    {ERROR_NO_SYSTEM_RESOURCES, not_enough_memory},
    {ERROR_NOT_SUPPORTED, operation_not_supported},
});

/// CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, from Windows 10 1803, which older headers lack.
constexpr DWORD high_resolution = 2;

}  // namespace

bool is_wine() noexcept {
  static const bool is = find_function<const char*()>(L"ntdll.dll", "wine_get_version") != nullptr;
  return is;
}

void start_sockets() noexcept {
  // If it fails, so does every call, with WSANOTINITIALISED.
  [[maybe_unused]] static const int error = [] {
    WSADATA details;
    return ::WSAStartup(MAKEWORD(2, 2), &details);
  }();
}

std::errc to_errc(int error) noexcept {
  const auto* known = std::ranges::find(causes, error, &std::pair<int, std::errc>::first);
  return known != causes.end() ? known->second : io_error;
}

PreciseTimer::PreciseTimer()
    : timer_(own_or_throw(::CreateWaitableTimerExW(nullptr, nullptr, high_resolution,
                                                   SYNCHRONIZE | TIMER_MODIFY_STATE),
                          "CreateWaitableTimerEx")) {}

void PreciseTimer::set(std::chrono::nanoseconds delay) noexcept {
  using Units = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
  LARGE_INTEGER due{};
  due.QuadPart = -(std::chrono::duration_cast<Units>(delay).count() + 1);  // Negative is relative.
  ::SetWaitableTimer(timer_.get(), &due, 0, nullptr, nullptr, FALSE);
}

}  // namespace netpark::sys
