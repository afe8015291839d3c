#pragma once

// What Unix stream sockets need beyond socket.hpp. Windows has no credentials, and no need of
// `shut_down_receiving`.

#include <cstdint>
#include <string>
#include <utility>

#include <netpark/base/address.hpp>

#include "sys/socket.hpp"

namespace netpark::sys {

/// Whether a socket can have this address. Too long a path is `filename_too_long`.
Outcome<void> check_unix_address(const Address& address);
Outcome<OwnedHandle> open_unix_socket();
Outcome<void> shut_down_receiving(Handle socket);

struct Credentials {
  std::uint32_t user = 0;
  std::uint32_t group = 0;
  std::int32_t process = 0;
};

Outcome<Credentials> peer_credentials(Handle socket);

/// The file that binding a socket made, which it removes unless another has taken its place. Let
/// it go before the socket closes, since the file's identity may be reused after that.
class SocketFile {
 public:
  /// No file, as for an abstract name.
  SocketFile() = default;
  /// Replaces a socket file that no process has open, and nothing else. Windows replaces none.
  static Outcome<SocketFile> bind(Handle socket, const Address& address);

  SocketFile(SocketFile&& other) noexcept
      : path_(std::exchange(other.path_, {})), identity_(std::move(other.identity_)) {}
  SocketFile& operator=(SocketFile&&) = delete;
  ~SocketFile() { remove(); }

  void remove() noexcept;

 private:
  std::string path_;  // Absolute, since the process may change its folder.
  std::pair<std::uint64_t, std::uint64_t> identity_;
};

}  // namespace netpark::sys
