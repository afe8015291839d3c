#include <utility>

#include "net/connect.hpp"
#include "net/socket_listener.hpp"
#include "net/unix_transport.hpp"
#include "sys/unix_socket.hpp"

namespace netpark::detail {
namespace {

/// Its connections are plain `SocketStream`s: here a short read hides nothing.
class UnixListener final : public SocketListener {
 public:
  UnixListener(sys::OwnedHandle socket, const Address& address, sys::SocketFile file) noexcept
      : SocketListener(std::move(socket), address), file_(std::move(file)) {}

 private:
  void release(Closing how) noexcept override {
    file_.remove();
    SocketListener::release(how);
  }

  sys::SocketFile file_;
};

sys::Outcome<sys::OwnedHandle> open_socket_for(const Address& address) {
  const sys::Outcome<void> valid = sys::check_unix_address(address);
  return valid ? sys::open_unix_socket() : std::unexpected(valid.error());
}

}  // namespace

Result<Listener> listen_unix(const Address& address, const ListenOptions& options) {
  auto socket = open_socket_for(address);
  auto file =
      socket ? sys::SocketFile::bind(socket->get(), address) : std::unexpected(socket.error());
  const auto done =
      file ? sys::listen(socket->get(), options.backlog) : std::unexpected(file.error());
  if (!done) return std::unexpected(Error(std::make_error_code(done.error()), "listen", address));
  return Listener(EndpointHandle(new UnixListener(std::move(*socket), address, std::move(*file))));
}

Task<Result<Conn>> connect_unix(Address remote, DialOptions options) {
  auto socket = open_socket_for(remote);
  sys::Outcome<void> done = socket ? sys::Outcome<void>() : std::unexpected(socket.error());
  if (done && options.local.family() != Address::Family::none) {
    done = sys::check_unix_address(options.local);
    if (done) done = sys::bind(socket->get(), options.local);
  }
  if (!done) co_return std::unexpected(Error(std::make_error_code(done.error()), "dial", remote));
  co_return co_await connect_socket(std::move(*socket), remote);
}

}  // namespace netpark::detail
