#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <thread>

#include "sys/dialect.hpp"
#include "sys/native_address.hpp"
#include "sys/unix_socket.hpp"

namespace netpark::sys {
namespace {

using Identity = std::pair<std::uint64_t, std::uint64_t>;

/// The device and inode of a socket file. A link to one is not one.
std::optional<Identity> socket_file_at(const std::string& path) noexcept {
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0 || !S_ISSOCK(status.st_mode)) return std::nullopt;
  return Identity(static_cast<std::uint64_t>(status.st_dev), status.st_ino);
}

/// Keeps two processes from both finding a file stale, and one then removing the other's new one.
/// Anybody can hold this lock, so the wait for it is bounded.
Outcome<OwnedHandle> lock_folder(const std::filesystem::path& folder) {
  auto handle = owned(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  for (int tries = 0; handle && ::flock(number_of(handle->get()), LOCK_EX | LOCK_NB) != 0;
       ++tries) {
    if (errno != EWOULDBLOCK || tries == 200) return last_error();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return handle;
}

/// A datagram socket asks. Any live stream socket then says that it is of the wrong type, even one
/// that is yet to listen or whose queue is full, and its owner notices nothing.
bool is_stale(const Address& address) {
  if (!socket_file_at(address.host())) return false;
  const auto probe = open_socket(AF_UNIX, SOCK_DGRAM);
  if (!probe) return false;
  const Outcome<void> connected = connect(probe->get(), address);
  return !connected && connected.error() == std::errc::connection_refused;
}

}  // namespace

Outcome<void> check_unix_address(const Address& address) {
  const std::string path = address.host();
  const bool is_abstract = path.starts_with('@');
  if (address.family() != Address::Family::unix_socket ||
      (is_abstract && !has_abstract_socket_names)) {
    return std::unexpected(std::errc::address_family_not_supported);
  }
  if (path.empty() || path == "@" || (!is_abstract && path.contains('\0'))) {
    return std::unexpected(std::errc::invalid_argument);
  }
  if (path.size() > NativeAddress::longest_path)
    return std::unexpected(std::errc::filename_too_long);
  return {};
}

Outcome<OwnedHandle> open_unix_socket() { return open_socket(AF_UNIX, SOCK_STREAM); }

Outcome<void> shut_down_receiving(Handle socket) {
  return succeeded(::shutdown(number_of(socket), SHUT_RD));
}

Outcome<SocketFile> SocketFile::bind(Handle socket, const Address& address) {
  SocketFile file;
  if (address.host().starts_with('@')) {
    if (const auto bound = sys::bind(socket, address); !bound)
      return std::unexpected(bound.error());
    return file;
  }
  std::error_code failure;
  const std::filesystem::path path = std::filesystem::absolute(address.host(), failure);
  if (failure) return std::unexpected(static_cast<std::errc>(failure.value()));

  const Outcome<OwnedHandle> lock = lock_folder(path.parent_path());
  if (lock && is_stale(address)) ::unlink(path.c_str());
  if (const auto bound = sys::bind(socket, address); !bound) return std::unexpected(bound.error());
  if (const auto identity = socket_file_at(path)) {
    file.path_ = path;
    file.identity_ = *identity;
  }
  return file;
}

void SocketFile::remove() noexcept {
  if (!path_.empty() && socket_file_at(path_) == identity_) ::unlink(path_.c_str());
  path_.clear();
}

}  // namespace netpark::sys
