#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <netpark/base/address.hpp>

namespace netpark::cli {

enum class Protocol : std::uint8_t { stream, datagram, http, websocket };

/// The server that `netpark load` drives.
struct Target {
  /// Reads `HOST:PORT` or a URL. Throws `std::invalid_argument`, naming the fault.
  [[nodiscard]] static Target parse(std::string_view text);

  Protocol protocol = Protocol::stream;
  bool uses_tls = false;
  Address address;
  std::string name;         ///< For reports and errors.
  std::string authority;    ///< The host and port, as they were given.
  std::string server_name;  ///< What its certificate must cover.
  std::string path;         ///< With the query.
};

/// Whether `text` is printable ASCII with no space.
[[nodiscard]] bool is_visible_ascii(std::string_view text);

/// Whether `text` means itself in a path, a query, a header and a JSON string.
[[nodiscard]] bool is_plain_in_a_url(std::string_view text);

}  // namespace netpark::cli
