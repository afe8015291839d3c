#include <netpark/net/udp.hpp>

#include "base/os.hpp"
#include "net/udp_endpoint.hpp"

namespace netpark {
namespace {

using detail::EndpointHandle;
using detail::UdpEndpoint;

UdpEndpoint* endpoint_of(const EndpointHandle& socket) noexcept {
  return static_cast<UdpEndpoint*>(socket.get());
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
    if (!group.is_multicast()) return std::unexpected(std::errc::invalid_argument);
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

}  // namespace netpark
