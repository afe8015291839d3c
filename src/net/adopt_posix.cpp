#include <netpark/net/adopt.hpp>

#include <string>

#include "net/adopted_streams.hpp"
#include "net/configuring_listener.hpp"
#include "sys/foreign.hpp"

namespace netpark {
namespace {

using detail::EndpointHandle;
using sys::Handle;
using sys::Medium;

Address name_of(Handle handle) {
  return Address::named("fd " + std::to_string(std::to_underlying(handle)));
}

sys::Outcome<sys::OwnedHandle> non_blocking_copy(Handle socket) {
  auto copy = sys::duplicate(socket);
  if (!copy) return copy;
  if (auto set = sys::take_charge_of(copy->get()); !set) return std::unexpected(set.error());
  return copy;
}

// These work on a copy, so that a failure at any step leaves the caller's descriptor open.

sys::Outcome<EndpointHandle> stream_over(Handle handle, Medium medium) {
  if (medium == Medium::file) {
    auto file = sys::copy_file_handle(handle);
    if (!file) return std::unexpected(file.error());
    return EndpointHandle(new detail::FileStream(std::move(*file), name_of(handle)));
  }
  if (medium == Medium::other_socket) return std::unexpected(std::errc::wrong_protocol_type);
  const auto remote = sys::remote_address(handle);
  auto socket = remote ? non_blocking_copy(handle) : std::unexpected(remote.error());
  if (!socket) return std::unexpected(socket.error());
  // A standard stream stays open, and is often the same socket as another.
  using enum detail::AdoptedSocketStream::Lingers;
  const auto lingers = remote->is_ip() && !sys::is_standard_stream(handle) ? yes : no;
  return EndpointHandle(new detail::AdoptedSocketStream(std::move(*socket), *remote, lingers));
}

sys::Outcome<EndpointHandle> listener_over(Handle handle, Medium medium,
                                           const SocketOptions& options) {
  if (medium == Medium::file) return std::unexpected(std::errc::not_a_socket);
  if (medium == Medium::other_socket) return std::unexpected(std::errc::wrong_protocol_type);
  if (medium == Medium::connection) return std::unexpected(std::errc::invalid_argument);
  if (auto set = detail::set_options(handle, options); !set) return std::unexpected(set.error());
  const auto local = sys::local_address(handle);
  auto socket = local ? non_blocking_copy(handle) : std::unexpected(local.error());
  if (!socket) return std::unexpected(socket.error());
  return EndpointHandle(new detail::ConfiguringListener(std::move(*socket), *local, options));
}

template <class Adopted, class Wrap>
Result<Adopted> take_over(Handle handle, Wrap wrap) {
  const sys::Outcome<Medium> medium = sys::medium_of(handle);
  auto endpoint = medium ? wrap(handle, *medium) : std::unexpected(medium.error());
  if (!endpoint) {
    return std::unexpected(Error(std::make_error_code(endpoint.error()), "adopt", name_of(handle)));
  }
  if (!sys::is_standard_stream(handle)) sys::close(handle);
  return Adopted(std::move(*endpoint));
}

}  // namespace

Result<Conn> adopt(int descriptor) { return take_over<Conn>(Handle{descriptor}, stream_over); }

Result<Listener> adopt_listener(int descriptor, const SocketOptions& options) {
  return take_over<Listener>(Handle{descriptor}, [&options](Handle handle, Medium medium) {
    return listener_over(handle, medium, options);
  });
}

}  // namespace netpark
