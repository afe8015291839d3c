#include <netpark/net/listener.hpp>

#include "io/socket_options.hpp"
#include "net/listening.hpp"
#include "net/socket_listener.hpp"
#include "net/unix_transport.hpp"

namespace netpark {
namespace {

sys::Outcome<sys::OwnedHandle> open_listening_socket(const Address& address,
                                                     const ListenOptions& options) {
  auto socket = sys::open_tcp_socket(address.family());
  if (!socket) return socket;
  const sys::Handle handle = socket->get();
  // Connections inherit these, which saves each of them the calls.
  auto done = detail::set_options(handle, options.socket);
  if (done) done = sys::set_option(handle, sys::Option::reuse_address, 1);
  if (done && options.reuse_port) done = sys::set_option(handle, sys::Option::reuse_port, 1);
  if (done && address.family() == Address::Family::ipv6) {
    done = sys::set_option(handle, sys::Option::ipv6_only, options.ipv6_only ? 1 : 0);
  }
  if (done) done = sys::bind(handle, address);
  if (done) done = sys::listen(handle, options.backlog);
  if (!done) return std::unexpected(done.error());
  return socket;
}

}  // namespace

void AcceptOperation::on_expiry() noexcept { endpoint().restart(*this); }

void Listener::set_deadline(Deadline deadline) const noexcept {
  if (listener_.get() != nullptr) listener_.get()->set_deadline(poll::inbound, deadline.time());
}

void Listener::close() const noexcept {
  if (listener_.get() != nullptr) listener_.get()->close(detail::Endpoint::Closing::gracefully);
}

Address Listener::address() const noexcept {
  return listener_.get() != nullptr ? listener_.get()->address() : Address();
}

std::intptr_t Listener::native_handle() const noexcept {
  return listener_.get() != nullptr ? listener_.get()->native_handle() : -1;
}

Result<Listener> listen(std::string_view address, const ListenOptions& options) {
  const Result<Address> parsed = detail::parse_listening_address(address);
  return parsed ? listen(*parsed, options) : std::unexpected(parsed.error());
}

Result<Listener> listen(const Address& address, const ListenOptions& options) {
  if (address.family() == Address::Family::unix_socket)
    return detail::listen_unix(address, options);
  const auto open = [&options](const Address& local) {
    return open_listening_socket(local, options);
  };
  auto socket = detail::open_or_fall_back(address, options.ipv6_only, open);
  const auto bound = socket ? sys::local_address(socket->get()) : std::unexpected(socket.error());
  if (!bound) return std::unexpected(Error(std::make_error_code(bound.error()), "listen", address));
  return Listener(detail::EndpointHandle(new detail::SocketListener(std::move(*socket), *bound)));
}

}  // namespace netpark
