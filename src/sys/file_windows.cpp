#include "sys/file.hpp"

#include <algorithm>
#include <ratio>
#include <string>

#include "sys/windows.hpp"

namespace netpark::sys {
namespace {

HANDLE object_of(Handle file) noexcept { return as_object(number_of(file)); }

std::unexpected<std::errc> last_file_error() noexcept {
  switch (const DWORD error = ::GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
      return std::unexpected(std::errc::no_such_file_or_directory);
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
      return std::unexpected(std::errc::permission_denied);
    case ERROR_FILENAME_EXCED_RANGE:
      return std::unexpected(std::errc::filename_too_long);
    default:
      return std::unexpected(to_errc(static_cast<int>(error)));
  }
}

std::uint64_t join(DWORD high, DWORD low) noexcept { return std::uint64_t{high} << 32 | low; }

/// A file or a folder. Others may go on writing, renaming and deleting it, as on POSIX.
Outcome<OpenFile> open_any(const std::filesystem::path& path, DWORD access) {
  const HANDLE opened =
      ::CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                    nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (opened == INVALID_HANDLE_VALUE) return last_file_error();
  return OpenFile(static_cast<Handle>(reinterpret_cast<std::intptr_t>(opened)));
}

Outcome<OpenFile> describe_regular(OpenFile file) {
  if (::GetFileType(object_of(file.handle)) != FILE_TYPE_DISK) {
    return std::unexpected(std::errc::operation_not_supported);
  }
  BY_HANDLE_FILE_INFORMATION about{};
  if (::GetFileInformationByHandle(object_of(file.handle), &about) == 0) return last_file_error();
  if ((about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
    return std::unexpected(std::errc::is_a_directory);
  }
  using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
  constexpr std::chrono::seconds from_1601_to_1970{11'644'473'600};
  // A file can claim a time that the clock cannot hold.
  constexpr auto latest = std::chrono::floor<Ticks>(std::chrono::system_clock::duration::max());
  const FILETIME time = about.ftLastWriteTime;
  const Ticks since_1601(static_cast<std::int64_t>(join(time.dwHighDateTime, time.dwLowDateTime)));
  file.modified += std::clamp<Ticks>(since_1601 - from_1601_to_1970, -latest, latest);
  file.size = join(about.nFileSizeHigh, about.nFileSizeLow);
  return file;
}

/// Where it really is, ending in a backslash. Names such as NUL mean no device in this form.
Outcome<std::wstring> final_path(const OpenFile& file) {
  std::wstring path(MAX_PATH, L'\0');
  for (bool fits = false; !fits;) {
    const DWORD size = ::GetFinalPathNameByHandleW(object_of(file.handle), path.data(),
                                                   static_cast<DWORD>(path.size()), 0);
    if (size == 0) return last_file_error();
    fits = size < path.size();
    path.resize(size);
  }
  if (!path.ends_with(L'\\')) path += L'\\';
  return path;
}

}  // namespace

void close_file(Handle file) noexcept { ::CloseHandle(object_of(file)); }

Outcome<OpenFile> open_file(const std::filesystem::path& path) {
  Outcome<OpenFile> file = open_any(path, GENERIC_READ);
  if (!file) return file;
  return describe_regular(std::move(*file));
}

// It asks the open handle where it is, so no link that changes meanwhile can mislead it.
Outcome<OpenFile> open_file_beneath(const std::filesystem::path& root,
                                    const std::filesystem::path& relative) {
  const std::filesystem::path plain = relative.lexically_normal();
  const bool names_a_stream = plain.native().contains(L':');
  if (names_a_stream || (!plain.empty() && *plain.begin() == L"..")) {
    return std::unexpected(std::errc::permission_denied);
  }
  const Outcome<OpenFile> top = open_any(root, 0);
  if (!top) return std::unexpected(top.error());
  const Outcome<std::wstring> prefix = final_path(*top);
  if (!prefix) return std::unexpected(prefix.error());

  Outcome<OpenFile> file =
      open_any(plain == L"." ? *prefix : *prefix + plain.native(), GENERIC_READ);
  if (!file) return file;
  const Outcome<std::wstring> place = final_path(*file);
  if (!place || !place->starts_with(*prefix)) return std::unexpected(std::errc::permission_denied);
  return describe_regular(std::move(*file));
}

Outcome<std::size_t> read_at(Handle file, std::uint64_t offset, MutableBytes into) {
  const auto size = static_cast<DWORD>(std::min<std::size_t>(into.size(), INT32_MAX));
  if (offset > std::uint64_t{INT64_MAX} - size) return 0;
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  DWORD count = 0;
  if (::ReadFile(object_of(file), into.data(), size, &count, &place) != 0) return count;
  if (::GetLastError() == ERROR_HANDLE_EOF) return 0;
  return last_file_error();
}

Outcome<std::shared_ptr<const std::byte>> map(Handle file, std::size_t size) {
  const KernelObject section(
      ::CreateFileMappingW(object_of(file), nullptr, PAGE_READONLY, 0, 0, nullptr));
  if (!section) return last_file_error();
  void* const first = ::MapViewOfFile(section.get(), FILE_MAP_READ, 0, 0, size);
  if (first == nullptr) return last_file_error();
  return std::shared_ptr<const std::byte>(static_cast<std::byte*>(first),
                                          [](std::byte* mapped) { ::UnmapViewOfFile(mapped); });
}

// TransmitFile holds up all but two transfers at a time on the desktop editions.
Outcome<std::size_t> send_file(Handle /*socket*/, Handle /*file*/, std::int64_t /*offset*/,
                               std::size_t /*size*/) {
  return std::unexpected(std::errc::operation_not_supported);
}

Outcome<void> check_room(Handle /*socket*/) {
  return std::unexpected(std::errc::operation_not_supported);
}

}  // namespace netpark::sys
