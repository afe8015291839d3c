#include <fcntl.h>
#include <sys/sendfile.h>

#include "sys/file.hpp"
#include "sys/file_dialect.hpp"
#include "sys/sigpipe.hpp"

namespace netpark::sys {

const int search_only_flag = O_PATH;

std::timespec modification_time(const struct stat& status) noexcept { return status.st_mtim; }

Outcome<std::size_t> send_file(Handle socket, Handle file, std::int64_t offset, std::size_t size) {
  return without_sigpipe(size, [&] {
    off64_t position = offset;
    return counted(::sendfile64(number_of(socket), number_of(file), &position, size));
  });
}

}  // namespace netpark::sys
