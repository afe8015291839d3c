#include "net/unix_transport.hpp"

namespace netpark::detail {
namespace {

std::unexpected<Error> unsupported(const char* operation, const Address& address) {
  return std::unexpected(
      Error(std::make_error_code(std::errc::address_family_not_supported), operation, address));
}

}  // namespace

Result<Listener> listen_unix(const Address& address, const ListenOptions& /*options*/) {
  return unsupported("listen", address);
}

Task<Result<Conn>> connect_unix(Address remote, DialOptions /*options*/) {
  co_return unsupported("dial", remote);
}

}  // namespace netpark::detail
