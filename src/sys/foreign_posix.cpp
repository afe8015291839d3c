#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <optional>
#include <string>

#include "sys/dialect.hpp"
#include "sys/foreign.hpp"
#include "sys/native_address.hpp"

namespace netpark::sys {
namespace {

/// A write to a disk cannot help blocking. This keeps each one short.
constexpr std::size_t most_bytes_to_disk = std::size_t{256} * 1024;

using FileStatus = struct stat;

Outcome<FileStatus> status_of(Handle handle) {
  FileStatus status{};
  if (::fstat(number_of(handle), &status) != 0) return last_error();
  return status;
}

int flags_of(Handle file) { return ::fcntl(number_of(file), F_GETFL); }

bool may_block(FileHandle file) {
  return file.kind == FileKind::shared && (flags_of(file.handle) & O_NONBLOCK) == 0;
}

bool has_hung_up(Handle file) {
  pollfd asked{.fd = number_of(file), .events = POLLIN};
  return ::poll(&asked, 1, 0) == 1 && (asked.revents & POLLHUP) != 0;
}

/// Where the same pipe or terminal can be opened again; empty if there is no such place.
std::string path_to_reopen(Handle file, const FileStatus& status) {
  if (S_ISFIFO(status.st_mode)) return "/proc/self/fd/" + std::to_string(number_of(file));
  std::array<char, 256> name{};
  // Opening the name of a pseudo-terminal's master would make a new pseudo-terminal.
  if (::ptsname_r(number_of(file), name.data(), name.size()) == 0) return {};
  return ::ttyname_r(number_of(file), name.data(), name.size()) == 0 ? name.data() : "";
}

std::optional<OwnedHandle> reopen(Handle file, const FileStatus& status) {
  const int flags = (flags_of(file) & O_ACCMODE) | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
  auto again = owned(::open(path_to_reopen(file, status).c_str(), flags));
  if (!again) return std::nullopt;
  const auto found = status_of(again->get());
  const bool is_same = found && found->st_dev == status.st_dev && found->st_ino == status.st_ino;
  // One who opens a named pipe after its last writer has left is never told of the hang-up.
  if (!is_same || has_hung_up(file)) return std::nullopt;
  return std::move(*again);
}

}  // namespace

Outcome<Medium> medium_of(Handle handle) {
  const Outcome<int> type = native_option(handle, SOL_SOCKET, SO_TYPE);
  if (!type && type.error() == std::errc::not_a_socket) return Medium::file;
  if (!type) return std::unexpected(type.error());
  const auto family = local_address(handle).value_or(Address()).family();
  if (*type != SOCK_STREAM || family == Address::Family::none) return Medium::other_socket;
  // macOS does not answer, so there a socket with no peer passes for a listener.
  const Outcome<int> listens = native_option(handle, SOL_SOCKET, SO_ACCEPTCONN);
  const bool is_listener = listens ? *listens != 0 : !remote_address(handle);
  return is_listener ? Medium::listener : Medium::connection;
}

Outcome<Address> remote_address(Handle socket) {
  NativeAddress remote;
  if (::getpeername(number_of(socket), remote.get(), &remote.size) != 0) return last_error();
  return remote.to_address();
}

bool is_write_only(Handle file) { return (flags_of(file) & O_ACCMODE) == O_WRONLY; }

bool is_standard_stream(Handle handle) { return number_of(handle) <= STDERR_FILENO; }

Outcome<OwnedHandle> duplicate(Handle handle) {
  return owned(::fcntl(number_of(handle), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

Outcome<void> take_charge_of(Handle socket) {
  if (auto quiet = suppress_sigpipe(socket); !quiet) return quiet;
  return succeeded(::fcntl(number_of(socket), F_SETFL, flags_of(socket) | O_NONBLOCK));
}

Outcome<void> check_ready(Handle handle, Readiness readiness) {
  pollfd asked{.fd = number_of(handle),
               .events = readiness == Readiness::to_read ? short{POLLIN} : short{POLLOUT}};
  const int count = ::poll(&asked, 1, 0);
  if (count < 0) return last_error();
  if (count == 0) return std::unexpected(std::errc::operation_would_block);
  return {};
}

Outcome<OwnedFile> copy_file_handle(Handle file) {
  const auto status = status_of(file);
  if (!status) return std::unexpected(status.error());
  const bool is_regular = S_ISREG(status->st_mode);
  if (auto again = is_regular ? std::nullopt : reopen(file, *status)) {
    return OwnedFile{std::move(*again), FileKind::reopened};
  }
  auto copy = duplicate(file);
  if (!copy) return std::unexpected(copy.error());
  return OwnedFile{std::move(*copy), is_regular ? FileKind::regular : FileKind::shared};
}

Outcome<std::size_t> read_file(FileHandle file, std::span<const MutableBytes> into) {
  if (may_block(file)) {
    const Outcome<void> ready = check_ready(file.handle, Readiness::to_read);
    if (!ready) return std::unexpected(ready.error());
  }
  return read_vectors(file.handle, Vectors(into).get());
}

Outcome<std::size_t> peek_file(FileHandle file) {
  const int number = number_of(file.handle);
  if (std::byte first{}; file.kind == FileKind::regular) {
    return counted(::pread(number, &first, 1, ::lseek(number, 0, SEEK_CUR)));
  }
  const Outcome<void> ready = check_ready(file.handle, Readiness::to_read);
  if (!ready) return std::unexpected(ready.error());
  // What is ready with nothing to read has ended. A device that cannot count leaves it to the read.
  int count = 0;
  return ::ioctl(number, FIONREAD, &count) != 0 || count != 0 ? 1U : 0U;
}

Outcome<std::size_t> write_file(FileHandle file, std::span<const Bytes> slices) {
  if (file.kind == FileKind::regular) {
    return write_vectors(file.handle, Vectors(slices, most_bytes_to_disk).get());
  }
  std::size_t limit = most_bytes;
  if (may_block(file)) {
    const Outcome<void> ready = check_ready(file.handle, Readiness::to_write);
    if (!ready) return std::unexpected(ready.error());
    limit = PIPE_BUF;  // All the room that being ready promises.
  }
  return write_without_signal(file.handle, Vectors(slices, limit).get());
}

}  // namespace netpark::sys
