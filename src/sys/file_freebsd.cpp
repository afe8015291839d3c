#include <fcntl.h>
#include <sys/socket.h>
#include <sys/types.h>
#include <sys/uio.h>

#include "sys/file.hpp"
#include "sys/file_dialect.hpp"
#include "sys/sigpipe.hpp"

namespace netpark::sys {

const int search_only_flag = O_SEARCH;

std::timespec modification_time(const struct stat& status) noexcept { return status.st_mtim; }

Outcome<std::size_t> send_file(Handle socket, Handle file, std::int64_t offset, std::size_t size) {
  return without_sigpipe(size, [&] {
    off_t sent = 0;
    const int status =
        ::sendfile(number_of(file), number_of(socket), offset, size, nullptr, &sent, 0);
    return bsd_sendfile_outcome(status, sent);
  });
}

}  // namespace netpark::sys
