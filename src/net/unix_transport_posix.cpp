#include <algorithm>
#include <chrono>

#include <netpark/runtime/cancellation.hpp>
#include <netpark/runtime/sleep.hpp>

#include "net/configuring_listener.hpp"
#include "net/unix_transport.hpp"

namespace netpark::detail {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_retry_pause = 50ms;

sys::Outcome<sys::OwnedHandle> open_socket(const Address& address, SocketOptions options) {
  if (auto valid = sys::check_unix_address(address); !valid) return std::unexpected(valid.error());
  auto socket = sys::open_unix_socket();
  if (!socket) return socket;
  if (auto set = set_options(socket->get(), options); !set) return std::unexpected(set.error());
  return socket;
}

SocketOptions without_tcp(SocketOptions options) {
  options.no_delay = options.keep_alive.enabled = false;
  return options;
}

sys::Outcome<void> bind_if_named(sys::Handle socket, const Address& local) {
  if (local.family() == Address::Family::none) return {};
  const sys::Outcome<void> valid = sys::check_unix_address(local);
  return valid ? sys::bind(socket, local) : valid;
}

}  // namespace

Result<Listener> listen_unix(const Address& address, const ListenOptions& options) {
  const auto failure = [&address](std::errc cause) {
    return std::unexpected(Error(std::make_error_code(cause), "listen", address));
  };
  const SocketOptions for_each = without_tcp(options.socket);
  auto socket = open_socket(address, for_each);
  if (!socket) return failure(socket.error());
  auto file = sys::SocketFile::bind(socket->get(), address);
  if (!file) return failure(file.error());
  if (auto done = sys::listen(socket->get(), options.backlog); !done) return failure(done.error());
  return Listener(EndpointHandle(
      new ConfiguringListener(std::move(*socket), address, for_each, std::move(*file))));
}

Task<Result<Conn>> connect_unix(Address remote, DialOptions options) {
  const auto failure = [&remote](std::error_code cause) {
    return std::unexpected(Error(cause, "dial", remote));
  };
  if (Result<void> allowed = check_cancellation(); !allowed)
    co_return failure(allowed.error().code());
  auto socket = open_socket(remote, without_tcp(options.socket));
  if (!socket) co_return failure(std::make_error_code(socket.error()));
  sys::Outcome<void> done = bind_if_named(socket->get(), options.local);
  if (done) done = sys::connect(socket->get(), remote);

  // No event says that a listener's queue has room again.
  for (auto pause = 1ms; !done && done.error() == std::errc::device_or_resource_busy;
       pause = std::min(pause * 2, longest_retry_pause)) {
    if (Result<void> slept = co_await sleep(pause); !slept) co_return failure(slept.error().code());
    done = sys::connect(socket->get(), remote);
  }
  if (!done) co_return failure(std::make_error_code(done.error()));
  co_return Conn(EndpointHandle(new UnixStream(std::move(*socket), remote)));
}

}  // namespace netpark::detail
