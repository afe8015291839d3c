#include "sys/socket.hpp"

#include "sys/native.hpp"
#include "sys/native_address.hpp"

namespace netpark::sys {

Outcome<OwnedHandle> open_tcp_socket(Address::Family family) {
  return open_ip_socket(family, SOCK_STREAM);
}

Outcome<void> bind(Handle socket, const Address& address) {
  NativeAddress native(address);
  return succeeded(::bind(number_of(socket), native.get(), native.size));
}

Outcome<Address> local_address(Handle socket) {
  NativeAddress local;
  if (::getsockname(number_of(socket), local.get(), &local.size) != 0) return last_error();
  return local.to_address();
}

Outcome<void> reset_on_close(Handle socket) {
  return set_native_option(socket, SOL_SOCKET, SO_LINGER, linger{.l_onoff = 1, .l_linger = 0});
}

}  // namespace netpark::sys
