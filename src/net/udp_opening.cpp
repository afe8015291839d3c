#include <netpark/net/udp.hpp>

#include <optional>
#include <utility>
#include <variant>

#include "io/socket_options.hpp"
#include "net/destination.hpp"
#include "net/listening.hpp"
#include "net/udp_endpoint.hpp"

namespace netpark {
namespace {

using detail::EndpointHandle;
using detail::UdpEndpoint;
using sys::Option;
using Family = Address::Family;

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

Task<Result<UdpSocket>> dial_destination(Result<detail::Destination> destination,
                                         UdpOptions options) {
  if (!destination) co_return std::unexpected(std::move(destination.error()));
  if (const auto* plain = std::get_if<Address>(&*destination)) co_return dial_udp(*plain, options);

  const auto& [name, port] = std::get<detail::NamedHost>(*destination);
  ResolveOptions lookup{.family = options.local.family(), .resolver = options.resolver};
  const Result<Addresses> addresses = co_await resolve(name, port, std::move(lookup));
  if (!addresses)
    co_return std::unexpected(Error(addresses.error().code(), "dial").with_host(name));

  std::optional<Error> first_failure;
  for (const Address& address : *addresses) {
    if (address.is_unspecified()) continue;  // Blocklists answer so.
    Result<UdpSocket> socket = dial_udp(address, options);
    if (socket) co_return socket;
    if (!first_failure) first_failure = std::move(socket.error());
  }
  co_return std::unexpected(
      first_failure.value_or(Error(Errc::host_not_found, "dial")).with_host(name));
}

}  // namespace

Result<UdpSocket> listen_udp(std::string_view address, const UdpOptions& options) {
  const Result<Address> parsed = detail::parse_listening_address(address);
  return parsed ? listen_udp(*parsed, options) : std::unexpected(parsed.error());
}

Result<UdpSocket> listen_udp(const Address& address, const UdpOptions& options) {
  const auto open = [&options](const Address& local) { return open_socket(local, {}, options); };
  return result_of(detail::open_or_fall_back(address, options.ipv6_only, open), "listen", address);
}

Result<UdpSocket> dial_udp(const Address& address, const UdpOptions& options) {
  if (address.family() == Family::none) {
    return result_of(std::unexpected(std::errc::destination_address_required), "dial", address);
  }
  const Address remote =
      address.is_unspecified() ? Address(Address::Ipv4{127, 0, 0, 1}, address.port()) : address;
  return result_of(open_socket(options.local, remote, options), "dial", remote);
}

Task<Result<UdpSocket>> dial_udp(std::string_view address, const UdpOptions& options) {
  return dial_destination(detail::parse_destination(address), options);
}

}  // namespace netpark
