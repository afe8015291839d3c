#pragma once

// The header fields of the handshake: RFC 6455, section 4.3.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <netpark/http/headers.hpp>

namespace netpark::ws {

inline constexpr std::string_view key_field = "Sec-WebSocket-Key";
inline constexpr std::string_view accept_field = "Sec-WebSocket-Accept";
inline constexpr std::string_view version_field = "Sec-WebSocket-Version";
inline constexpr std::string_view protocol_field = "Sec-WebSocket-Protocol";
inline constexpr std::string_view extensions_field = "Sec-WebSocket-Extensions";

inline constexpr std::string_view spoken_version = "13";

struct Extension {
  struct Parameter {
    std::string_view name;
    std::string value;  // Without its quotes and escapes; empty if there is none.
  };

  std::string_view name;
  std::vector<Parameter> parameters;
};

/// Those that `headers` list, and point into. No value if any of them breaks the grammar.
std::optional<std::vector<Extension>> extensions_in(const http::Headers& headers);

}  // namespace netpark::ws
