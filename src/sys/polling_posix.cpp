#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "sys/dialect.hpp"
#include "sys/polling.hpp"

namespace netpark::sys {

const short input_event = POLLIN;

bool can_poll(Handle handle) noexcept { return ::fcntl(number_of(handle), F_GETFD) >= 0; }

Outcome<std::size_t> poll(std::span<pollfd> sockets, int milliseconds) noexcept {
  const int count = ::poll(sockets.data(), static_cast<nfds_t>(sockets.size()), milliseconds);
  if (count >= 0) return static_cast<std::size_t>(count);
  return errno == EINTR ? Outcome<std::size_t>(0) : last_error();
}

Doorbell::Doorbell() {
  auto pipe = open_pipe();
  if (!pipe) throw std::system_error(std::make_error_code(pipe.error()), "pipe");
  reader_ = std::move(pipe->reader);
  writer_ = std::move(pipe->writer);
}

void Doorbell::ring() noexcept {
  const char byte = 0;
  [[maybe_unused]] const auto readable_if_full = ::write(number_of(writer_.get()), &byte, 1);
}

void Doorbell::silence() noexcept {
  std::array<char, 256> bytes{};
  while (::read(number_of(reader_.get()), bytes.data(), bytes.size()) > 0) {
  }
}

}  // namespace netpark::sys
