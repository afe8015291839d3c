#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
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

bool is_regular(Handle file) {
  const auto status = status_of(file);
  return status && S_ISREG(status->st_mode);
}

int flags_of(Handle file) { return ::fcntl(number_of(file), F_GETFL); }

/// It is asked each time, since whoever shares the file may change it.
bool would_wait(Handle file) { return (flags_of(file) & O_NONBLOCK) == 0; }

/// Where the same pipe or terminal can be opened again; empty if there is no such place.
std::string path_to_reopen(Handle file, const FileStatus& status) {
  if (S_ISFIFO(status.st_mode)) return "/proc/self/fd/" + std::to_string(number_of(file));
  std::array<char, 256> name{};
  // Opening the name of a pseudo-terminal's master would make a new pseudo-terminal.
  if (::ptsname_r(number_of(file), name.data(), name.size()) == 0) return {};
  return ::ttyname_r(number_of(file), name.data(), name.size()) == 0 ? name.data() : "";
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

Outcome<OwnedHandle> reopen(Handle file) {
  const auto before = status_of(file);
  if (!before) return std::unexpected(before.error());
  const int flags = (flags_of(file) & O_ACCMODE) | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
  auto again = owned(::open(path_to_reopen(file, *before).c_str(), flags));
  if (!again) return duplicate(file);
  const auto after = status_of(again->get());
  const bool is_same = after && after->st_dev == before->st_dev && after->st_ino == before->st_ino;
  return is_same ? std::move(again) : duplicate(file);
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

Outcome<std::size_t> read_file(Handle file, std::span<const MutableBytes> into) {
  if (would_wait(file)) {
    const Outcome<void> ready = check_ready(file, Readiness::to_read);
    if (!ready) return std::unexpected(ready.error());
  }
  Vectors vectors(into);
  return counted(
      ::readv(number_of(file), vectors.get().data(), static_cast<int>(vectors.get().size())));
}

Outcome<std::size_t> peek_file(Handle file) {
  const int number = number_of(file);
  std::byte first{};
  if (is_regular(file)) return counted(::pread(number, &first, 1, ::lseek(number, 0, SEEK_CUR)));
  const Outcome<void> ready = check_ready(file, Readiness::to_read);
  if (!ready) return std::unexpected(ready.error());
  // What is ready with nothing to read has ended. A device that cannot count leaves it to the read.
  int count = 0;
  return ::ioctl(number, FIONREAD, &count) != 0 || count != 0 ? 1U : 0U;
}

Outcome<std::size_t> write_file(Handle file, std::span<const Bytes> slices) {
  std::size_t limit = most_bytes;
  if (is_regular(file)) {
    limit = most_bytes_to_disk;
  } else if (would_wait(file)) {
    const Outcome<void> ready = check_ready(file, Readiness::to_write);
    if (!ready) return std::unexpected(ready.error());
    limit = PIPE_BUF;  // All the room that being ready promises.
  }
  return write_without_signal(file, Vectors(slices, limit).get());
}

}  // namespace netpark::sys
