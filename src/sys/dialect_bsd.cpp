#include "sys/dialect.hpp"

namespace netpark::sys {

const bool has_abstract_socket_names = false;

void put_off_choice_of_port(Handle /*socket*/) {}

// A second `connect` would discard the error, and fail for a reason of its own.
Outcome<void> check_connect_so_far(Handle socket) {
  const Outcome<int> error = native_option(socket, SOL_SOCKET, SO_ERROR);
  if (error == 0) return {};
  return std::unexpected(error ? static_cast<std::errc>(*error) : error.error());
}

}  // namespace netpark::sys
