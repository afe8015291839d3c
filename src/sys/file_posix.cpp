#include "sys/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <limits>
#include <string>
#include <vector>

#include "sys/file_dialect.hpp"
#include "sys/foreign.hpp"
#include "sys/posix.hpp"

namespace netpark::sys {
namespace {

enum class Links : std::uint8_t { follow, refuse };

Outcome<void> check_regular(const struct stat& status) noexcept {
  if (S_ISREG(status.st_mode)) return {};
  return std::unexpected(S_ISDIR(status.st_mode) ? std::errc::is_a_directory
                                                 : std::errc::operation_not_supported);
}

/// It looks before it opens, since opening a device or a FIFO has effects, and again afterwards,
/// since the name may have changed hands.
Outcome<OpenFile> open_regular(int directory, const char* name, Links links) {
  const bool follows = links == Links::follow;
  struct stat status{};
  if (::fstatat(directory, name, &status, follows ? 0 : AT_SYMLINK_NOFOLLOW) != 0) {
    return last_error();
  }
  if (const auto regular = check_regular(status); !regular) return std::unexpected(regular.error());

  const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | (follows ? 0 : O_NOFOLLOW);
  OpenFile file(Handle{::openat(directory, name, flags)});
  if (file.handle == Handle::none || ::fstat(number_of(file.handle), &status) != 0) {
    return last_error();
  }
  if (const auto regular = check_regular(status); !regular) return std::unexpected(regular.error());

  using std::chrono::seconds;
  using Duration = std::chrono::system_clock::duration;
  // A file can claim a time that the clock cannot hold.
  constexpr seconds latest = std::chrono::floor<seconds>(Duration::max()) - seconds(1);
  const std::timespec time = modification_time(status);
  file.modified += std::clamp(seconds(time.tv_sec), -latest, latest);
  file.modified += std::chrono::floor<Duration>(std::chrono::nanoseconds(time.tv_nsec));
  file.size = static_cast<std::uint64_t>(status.st_size);
  return file;
}

Outcome<OwnedHandle> open_directory(int parent, const char* name, Links links) {
  const int no_follow = links == Links::follow ? 0 : O_NOFOLLOW;
  return owned(::openat(parent, name, search_only_flag | O_DIRECTORY | O_CLOEXEC | no_follow));
}

/// Empty if `name` is not a symbolic link.
std::string link_target(int directory, const std::string& name) {
  std::string target(PATH_MAX, '\0');
  target.resize(
      counted(::readlinkat(directory, name.c_str(), target.data(), target.size())).value_or(0));
  return target;
}

}  // namespace

void close_file(Handle file) noexcept { close(file); }

Outcome<OpenFile> open_file(const std::filesystem::path& path) {
  return open_regular(AT_FDCWD, path.c_str(), Links::follow);
}

// The kernel is given one name at a time, never `..`, and may follow no link. So whatever is
// renamed or replaced meanwhile, each step stays in a directory that was reached from the root.
Outcome<OpenFile> open_file_beneath(const std::filesystem::path& root,
                                    const std::filesystem::path& relative) {
  if (relative.native().size() >= PATH_MAX) return std::unexpected(std::errc::filename_too_long);
  Outcome<OwnedHandle> top = open_directory(AT_FDCWD, root.c_str(), Links::follow);
  if (!top) return std::unexpected(top.error());
  std::vector<OwnedHandle> trail;
  trail.push_back(std::move(*top));

  int links_left = 32;
  for (std::string rest = relative.native(); !rest.empty();) {
    const std::size_t slash = std::min(rest.find('/'), rest.size());
    const std::string name = rest.substr(0, slash);
    rest.erase(0, std::max<std::size_t>(slash, 1));
    if (name.empty() || name == ".") continue;
    if (name == "..") {
      trail.pop_back();
      if (trail.empty()) return std::unexpected(std::errc::permission_denied);
      continue;
    }

    const int here = number_of(trail.back().get());
    std::errc error{};
    if (rest.empty()) {
      Outcome<OpenFile> file = open_regular(here, name.c_str(), Links::refuse);
      if (file) return file;
      error = file.error();
    } else if (Outcome<OwnedHandle> below = open_directory(here, name.c_str(), Links::refuse)) {
      trail.push_back(std::move(*below));
      continue;
    } else {
      error = below.error();
    }

    const std::string target = link_target(here, name);
    if (target.empty()) return std::unexpected(error);
    if (target.starts_with('/')) return std::unexpected(std::errc::permission_denied);
    if (links_left-- == 0) return std::unexpected(std::errc::too_many_symbolic_link_levels);
    rest.insert(0, target);
  }
  return std::unexpected(std::errc::is_a_directory);
}

Outcome<std::size_t> read_at(Handle file, std::uint64_t offset, MutableBytes into) {
  const std::size_t size = std::min<std::size_t>(into.size(), INT_MAX);  // The BSDs take no more.
  if (offset > std::uint64_t{std::numeric_limits<off_t>::max()} - size) return 0;
  for (;;) {
    const auto count =
        counted(::pread(number_of(file), into.data(), size, static_cast<off_t>(offset)));
    if (count || count.error() != std::errc::interrupted) return count;
  }
}

Outcome<std::shared_ptr<const std::byte>> map(Handle file, std::size_t size) {
  void* const first = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, number_of(file), 0);
  if (first == MAP_FAILED) return last_error();
  return std::shared_ptr<const std::byte>(static_cast<std::byte*>(first),
                                          [size](std::byte* mapped) { ::munmap(mapped, size); });
}

Outcome<void> check_room(Handle socket) { return check_ready(socket, Readiness::to_write); }

}  // namespace netpark::sys
