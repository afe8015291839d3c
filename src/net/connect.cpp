#include "net/connect.hpp"

#include <utility>

#include "io/socket_options.hpp"
#include "net/socket_stream.hpp"
#include "net/unix_transport.hpp"

namespace netpark::detail {
namespace {

class [[nodiscard]] ConnectOperation final : public EndpointOperation {
 public:
  explicit ConnectOperation(Stream& stream) noexcept
      : EndpointOperation(&stream, WaitKind::dial, Kind::connect, &stream.address()) {}

  Result<void> await_resume() const { return io_outcome(); }
};

sys::Outcome<sys::OwnedHandle> open_socket(const Address& remote, const DialOptions& options) {
  auto socket = sys::open_tcp_socket(remote.family());
  if (!socket) return socket;
  auto done = set_options(socket->get(), options.socket);
  if (done && options.local.family() != Address::Family::none) {
    done = options.local.family() == remote.family()
               ? sys::bind_source(socket->get(), options.local)
               : std::unexpected(std::errc::address_family_not_supported);
  }
  if (!done) return std::unexpected(done.error());
  return socket;
}

Task<Result<Conn>> connect_tcp(Address remote, DialOptions options) {
  const auto failure = [&remote](std::errc cause) {
    return std::unexpected(Error(std::make_error_code(cause), "dial", remote));
  };
  auto socket = open_socket(remote, options);
  if (!socket) co_return failure(socket.error());
  Result<Conn> conn = co_await connect_socket(std::move(*socket), remote);
  // TCP lets a socket connect to itself, if it is given the very port that nobody listens on.
  if (conn && conn->local_address() == remote) {
    conn->abort();
    co_return failure(std::errc::connection_refused);
  }
  co_return conn;
}

}  // namespace

Task<Result<Conn>> connect_socket(sys::OwnedHandle socket, Address remote) {
  auto* stream = new SocketStream(std::move(socket), remote);
  Conn conn{EndpointHandle(stream)};
  Result<void> connected = co_await ConnectOperation(*stream);
  if (!connected) co_return std::unexpected(std::move(connected.error()));
  co_return conn;
}

Task<Result<Conn>> connect(Address remote, DialOptions options) {
  return remote.family() == Address::Family::unix_socket ? connect_unix(remote, options)
                                                         : connect_tcp(remote, options);
}

}  // namespace netpark::detail
