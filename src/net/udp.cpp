#include <netpark/net/udp.hpp>

#include "base/os.hpp"
#include "io/socket_options.hpp"
#include "net/udp_endpoint.hpp"

namespace netpark {
namespace {

using detail::EndpointHandle;
using detail::UdpEndpoint;
using sys::Option;
using Family = Address::Family;

UdpEndpoint* endpoint_of(const EndpointHandle& socket) noexcept {
  return static_cast<UdpEndpoint*>(socket.get());
}

sys::Outcome<void> set_options(sys::UdpHandle socket, const UdpOptions& options) {
  if (options.largest_datagram == 0) return std::unexpected(std::errc::invalid_argument);
  auto done =
      detail::set_buffer_size(socket.handle, Option::receive_buffer, options.receive_buffer);
  if (done) done = detail::set_buffer_size(socket.handle, Option::send_buffer, options.send_buffer);
  if (done && options.broadcast) done = sys::allow_broadcast(socket);
  if (done && options.reuse_port) done = sys::set_option(socket.handle, Option::reuse_address, 1);
  if (done && options.reuse_port) done = sys::set_option(socket.handle, Option::reuse_port, 1);
  if (done && socket.family == Family::ipv6) {
    done = sys::set_option(socket.handle, Option::ipv6_only, options.ipv6_only ? 1 : 0);
  }
  return done;
}

/// Either address may be empty.
sys::Outcome<UdpSocket> open_socket(const Address& local, const Address& remote,
                                    const UdpOptions& options) {
  const bool binds = local.family() != Family::none;
  const bool connects = remote.family() != Family::none;
  if (binds && connects && local.family() != remote.family()) {
    return std::unexpected(std::errc::address_family_not_supported);
  }
  const Family family = binds ? local.family() : remote.family();
  auto owned = sys::open_udp_socket(family);
  if (!owned) return std::unexpected(owned.error());
  const sys::UdpHandle socket{owned->get(), family};
  auto done = set_options(socket, options);
  if (done && !connects && local.is_unspecified()) done = sys::report_destinations(socket);
  if (done && binds) done = sys::bind(socket.handle, local);
  if (done && connects) done = sys::connect_udp(socket, remote);
  const auto bound = done ? sys::local_address(socket.handle) : std::unexpected(done.error());
  if (!bound) return std::unexpected(bound.error());
  return UdpSocket(EndpointHandle(new UdpEndpoint(std::move(*owned), *bound, remote, options)));
}

Result<UdpSocket> result_of(sys::Outcome<UdpSocket> socket, const char* operation,
                            const Address& address) {
  if (socket) return std::move(*socket);
  return std::unexpected(Error(std::make_error_code(socket.error()), operation, address));
}

std::unexpected<Error> renamed(const Error& error, const char* operation) {
  return std::unexpected(Error(error.code(), operation, error.address()));
}

/// Calls `set(socket, index of the interface)`, unless the socket is closed.
template <class Set>
Result<void> set_on_interface(UdpEndpoint* endpoint, const char* operation, const Address& subject,
                              const std::string& interface_name, Set set) {
  const auto failure = [&](std::error_code cause) {
    return std::unexpected(Error(cause, operation, subject));
  };
  const std::uint32_t index =
      interface_name.empty() ? 0 : detail::os::interface_index(interface_name);
  if (index == 0 && !interface_name.empty()) {
    return failure(std::make_error_code(std::errc::no_such_device));
  }
  sys::Outcome<void> done;
  const bool is_open = endpoint != nullptr && endpoint->if_open([&](sys::Handle handle) {
    done = set(sys::UdpHandle{handle, endpoint->local_address().family()}, index);
  });
  if (!is_open) return failure(Errc::closed);
  if (!done) return failure(std::make_error_code(done.error()));
  return {};
}

Result<void> set_membership(UdpEndpoint* endpoint, const Address& group,
                            std::string_view interface_name, bool is_member) {
  const auto set = [&](sys::UdpHandle socket, std::uint32_t index) -> sys::Outcome<void> {
    const bool is_group = group.ipv4()[0] >> 4 == 0xe || group.ipv6()[0] == 0xff;
    if (!is_group) return std::unexpected(std::errc::invalid_argument);
    return sys::set_membership(socket, group, index != 0 ? index : group.zone(), is_member);
  };
  return set_on_interface(endpoint, is_member ? "join" : "leave", group,
                          std::string(interface_name), set);
}

}  // namespace

Result<void> UdpSocket::join(const Address& group, std::string_view interface_name) const {
  return set_membership(endpoint_of(socket_), group, interface_name, true);
}

Result<void> UdpSocket::leave(const Address& group, std::string_view interface_name) const {
  return set_membership(endpoint_of(socket_), group, interface_name, false);
}

Result<void> UdpSocket::set_multicast(const MulticastOptions& options) const {
  const auto set = [&options](sys::UdpHandle socket, std::uint32_t index) -> sys::Outcome<void> {
    if (options.hop_limit < 0 || options.hop_limit > 255) {
      return std::unexpected(std::errc::invalid_argument);
    }
    return sys::set_multicast(socket, index, options.hop_limit, options.loop);
  };
  return set_on_interface(endpoint_of(socket_), "set_multicast", local_address(),
                          options.interface_name, set);
}

void UdpSocket::set_deadline(Deadline deadline) const noexcept {
  set_read_deadline(deadline);
  set_write_deadline(deadline);
}

void UdpSocket::set_read_deadline(Deadline deadline) const noexcept {
  if (socket_.get() != nullptr) socket_.get()->set_deadline(poll::inbound, deadline.time());
}

void UdpSocket::set_write_deadline(Deadline deadline) const noexcept {
  if (socket_.get() != nullptr) socket_.get()->set_deadline(poll::outbound, deadline.time());
}

void UdpSocket::close() const noexcept {
  if (socket_.get() != nullptr) socket_.get()->close(detail::Endpoint::Closing::gracefully);
}

Address UdpSocket::local_address() const noexcept {
  return socket_.get() != nullptr ? endpoint_of(socket_)->local_address() : Address();
}

Address UdpSocket::remote_address() const noexcept {
  return socket_.get() != nullptr ? endpoint_of(socket_)->remote_address() : Address();
}

std::intptr_t UdpSocket::native_handle() const noexcept {
  return socket_.get() != nullptr ? socket_.get()->native_handle() : -1;
}

Result<UdpSocket> listen_udp(std::string_view address, const UdpOptions& options) {
  const Result<Address> parsed = Address::parse(address);
  return parsed ? listen_udp(*parsed, options) : renamed(parsed.error(), "listen");
}

Result<UdpSocket> listen_udp(const Address& address, const UdpOptions& options) {
  auto socket = open_socket(address, {}, options);
  const bool lacks_ipv6 = !socket && socket.error() == std::errc::address_family_not_supported;
  if (lacks_ipv6 && address.is_unspecified() && !options.ipv6_only) {
    socket = open_socket(Address(Address::Ipv4{}, address.port()), {}, options);
  }
  return result_of(std::move(socket), "listen", address);
}

Result<UdpSocket> dial_udp(std::string_view address, const UdpOptions& options) {
  const Result<Address> parsed = Address::parse(address);
  return parsed ? dial_udp(*parsed, options) : renamed(parsed.error(), "dial");
}

Result<UdpSocket> dial_udp(const Address& address, const UdpOptions& options) {
  if (address.family() == Family::none) {
    return result_of(std::unexpected(std::errc::destination_address_required), "dial", address);
  }
  const Address remote =
      address.is_unspecified() ? Address(Address::Ipv4{127, 0, 0, 1}, address.port()) : address;
  return result_of(open_socket(options.local, remote, options), "dial", remote);
}

}  // namespace netpark
