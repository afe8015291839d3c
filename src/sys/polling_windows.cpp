#include <array>
#include <utility>

#include "sys/polling.hpp"

namespace netpark::sys {
namespace {

template <class T>
T value_or_throw(Outcome<T> outcome) {
  if (!outcome) throw std::system_error(std::make_error_code(outcome.error()), "doorbell");
  return std::move(outcome).value();
}

OwnedHandle open_on_loopback() {
  OwnedHandle socket = value_or_throw(open_socket(AF_INET, SOCK_DGRAM));
  value_or_throw(bind(socket.get(), Address(Address::Ipv4{127, 0, 0, 1}, 0)));
  return socket;
}

}  // namespace

const short input_event = POLLRDNORM;

bool can_poll(Handle handle) noexcept {
  return native_option<int>(handle, SOL_SOCKET, SO_TYPE).has_value();
}

Outcome<std::size_t> poll(std::span<pollfd> sockets, int milliseconds) noexcept {
  const int count = ::WSAPoll(sockets.data(), static_cast<ULONG>(sockets.size()), milliseconds);
  if (count < 0) return last_error();
  return static_cast<std::size_t>(count);
}

// WSAPoll takes only sockets. These two are connected, so that each hears only the other.
Doorbell::Doorbell() : reader_(open_on_loopback()), writer_(open_on_loopback()) {
  value_or_throw(connect(reader_.get(), value_or_throw(local_address(writer_.get()))));
  value_or_throw(connect(writer_.get(), value_or_throw(local_address(reader_.get()))));
}

void Doorbell::ring() noexcept { (void)send(writer_.get(), "!"); }

void Doorbell::silence() noexcept {
  std::array<std::byte, 1> byte{};
  while (receive(reader_.get(), byte)) {
  }
}

}  // namespace netpark::sys
