#include <fcntl.h>
#include <sys/socket.h>
#include <sys/types.h>
#include <sys/uio.h>

#include "sys/file.hpp"
#include "sys/file_dialect.hpp"

namespace netpark::sys {

const int search_only_flag = O_SEARCH;

std::timespec modification_time(const struct stat& status) noexcept { return status.st_mtimespec; }

// The socket has SO_NOSIGPIPE.
Outcome<std::size_t> send_file(Handle socket, Handle file, std::int64_t offset, std::size_t size) {
  auto sent = static_cast<off_t>(size);
  const int status = ::sendfile(number_of(file), number_of(socket), offset, &sent, nullptr, 0);
  return bsd_sendfile_outcome(status, sent);
}

}  // namespace netpark::sys
