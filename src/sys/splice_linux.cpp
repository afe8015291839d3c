#include "sys/splice.hpp"

#include <fcntl.h>

#include <utility>

#include "sys/dialect.hpp"
#include "sys/sigpipe.hpp"

namespace netpark::sys {
namespace {

Outcome<std::size_t> splice(Handle from, Handle to, std::size_t most) {
  return counted(
      ::splice(number_of(from), nullptr, number_of(to), nullptr, most, SPLICE_F_NONBLOCK));
}

}  // namespace

const bool can_splice = true;

Outcome<SplicePipe> open_splice_pipe(std::size_t capacity) {
  Outcome<Pipe> pipe = open_pipe();
  if (!pipe) return std::unexpected(pipe.error());
  if (::fcntl(number_of(pipe->writer.get()), F_SETPIPE_SZ, static_cast<int>(capacity)) < 0) {
    return last_error();
  }
  return SplicePipe{std::move(pipe->reader), std::move(pipe->writer), capacity};
}

Outcome<std::size_t> splice_in(Handle socket, const SplicePipe& pipe, std::size_t most) {
  return splice(socket, pipe.writer.get(), most);
}

Outcome<std::size_t> splice_out(const SplicePipe& pipe, Handle socket, std::size_t size) {
  return without_sigpipe(size, [&] { return splice(pipe.reader.get(), socket, size); });
}

}  // namespace netpark::sys
