#include <netpark/net/dial.hpp>

#include <utility>

#include "io/socket_options.hpp"
#include "net/socket_stream.hpp"

namespace netpark {
namespace {

constexpr Address::Ipv4 ipv4_loopback = {127, 0, 0, 1};
constexpr Address::Ipv6 ipv6_loopback = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};

class [[nodiscard]] ConnectOperation final : public detail::EndpointOperation {
 public:
  explicit ConnectOperation(detail::Stream& stream) noexcept
      : EndpointOperation(&stream, detail::WaitKind::dial, Kind::connect, &stream.address()) {}

  Result<void> await_resume() const { return io_outcome(); }
};

sys::Outcome<sys::OwnedHandle> open_socket(const Address& remote, const DialOptions& options) {
  auto socket = sys::open_tcp_socket(remote.family());
  if (!socket) return socket;
  auto done = detail::set_options(socket->get(), options.socket);
  if (done && options.local.family() != Address::Family::none) {
    done = options.local.family() == remote.family()
               ? sys::bind_source(socket->get(), options.local)
               : std::unexpected(std::errc::address_family_not_supported);
  }
  if (!done) return std::unexpected(done.error());
  return socket;
}

Task<Result<Conn>> connect(Address remote, DialOptions options) {
  const auto failure = [&remote](std::errc cause) {
    return std::unexpected(Error(std::make_error_code(cause), "dial", remote));
  };
  auto socket = open_socket(remote, options);
  if (!socket) co_return failure(socket.error());
  auto* stream = new detail::SocketStream(std::move(*socket), remote);
  Conn conn{detail::EndpointHandle(stream)};

  Result<void> connected = co_await ConnectOperation(*stream);
  if (!connected) co_return std::unexpected(std::move(connected.error()));
  // TCP lets a socket connect to itself, if it is given the very port that nobody listens on.
  if (conn.local_address() == remote) {
    conn.abort();
    co_return failure(std::errc::connection_refused);
  }
  co_return conn;
}

/// If neither works, the error is that of the first one that could be tried.
Task<Result<Conn>> connect_to_this_host(std::uint16_t port, DialOptions options) {
  Result<Conn> first = co_await connect(Address(ipv4_loopback, port), options);
  if (first || first.error() == Errc::cancelled || first.error() == Errc::timeout) co_return first;
  Result<Conn> second = co_await connect(Address(ipv6_loopback, port), options);
  const bool tells_more = second || second.error() == Errc::cancelled ||
                          second.error() == Errc::timeout ||
                          first.error() == std::errc::address_family_not_supported;
  co_return tells_more ? std::move(second) : std::move(first);
}

Task<Result<Conn>> fail(Error error) { co_return std::unexpected(std::move(error)); }

}  // namespace

Task<Result<Conn>> dial(std::string_view address, const DialOptions& options) {
  const Result<Address> parsed = Address::parse(address);
  if (!parsed) return fail(Error(parsed.error().code(), "dial", parsed.error().address()));
  if (address.starts_with("localhost:")) return connect_to_this_host(parsed->port(), options);
  return dial(*parsed, options);
}

Task<Result<Conn>> dial(const Address& address, const DialOptions& options) {
  if (address.is_unspecified()) return connect_to_this_host(address.port(), options);
  return connect(address, options);
}

}  // namespace netpark
