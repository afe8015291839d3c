#include <filesystem>
#include <optional>
#include <string_view>

#include "sys/native_address.hpp"
#include "sys/unix_socket.hpp"

namespace netpark::sys {
namespace {

using Identity = std::pair<std::uint64_t, std::uint64_t>;

/// A socket's path is UTF-8, whatever the process's code page.
std::filesystem::path path_of(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

/// The volume and index of a file. A socket's is a reparse point, which cannot be followed.
std::optional<Identity> file_at(const std::filesystem::path& path) noexcept {
  HANDLE opened =
      ::CreateFileW(path.c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                    nullptr, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, nullptr);
  if (opened == INVALID_HANDLE_VALUE) return std::nullopt;
  const KernelObject file(opened);
  BY_HANDLE_FILE_INFORMATION about{};
  if (::GetFileInformationByHandle(file.get(), &about) == FALSE) return std::nullopt;
  return Identity(about.dwVolumeSerialNumber,
                  std::uint64_t{about.nFileIndexHigh} << 32U | about.nFileIndexLow);
}

}  // namespace

Outcome<void> check_unix_address(const Address& address) {
  const std::string path = address.host();
  std::errc fault{};
  if (path.size() > NativeAddress::longest_path) fault = std::errc::filename_too_long;
  if (path.empty() || path.contains('\0')) fault = std::errc::invalid_argument;
  if (address.family() != Address::Family::unix_socket || path.starts_with('@')) {
    fault = std::errc::address_family_not_supported;
  }
  const bool is_utf8 =
      ::MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path.c_str(), -1, nullptr, 0) != 0;
  if (!is_utf8) fault = std::errc::illegal_byte_sequence;
  return fault == std::errc() ? Outcome<void>() : std::unexpected(fault);
}

Outcome<OwnedHandle> open_unix_socket() { return open_socket(AF_UNIX, SOCK_STREAM); }

// It replaces no file. Only a connection could ask whether one is stale, and a socket that is about
// to listen would refuse that too.
Outcome<SocketFile> SocketFile::bind(Handle socket, const Address& address) {
  std::error_code failure;
  const std::filesystem::path path = std::filesystem::absolute(path_of(address.host()), failure);
  if (failure) return std::unexpected(std::errc::invalid_argument);
  if (const auto bound = sys::bind(socket, address); !bound) return std::unexpected(bound.error());
  SocketFile made;
  if (const auto identity = file_at(path)) {
    const std::u8string text = path.u8string();
    made.path_.assign(text.begin(), text.end());
    made.identity_ = *identity;
  }
  return made;
}

void SocketFile::remove() noexcept {
  const std::filesystem::path path = path_of(std::exchange(path_, {}));
  if (!path.empty() && file_at(path) == identity_) ::DeleteFileW(path.c_str());
}

}  // namespace netpark::sys
