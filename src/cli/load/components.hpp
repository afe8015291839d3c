#pragma once

// The optional parts that this build has. Code that needs one is behind `if constexpr`.

namespace netpark::cli {

inline constexpr bool has_tls = NETPARK_CLI_TLS != 0;
inline constexpr bool has_http = NETPARK_CLI_HTTP != 0;

}  // namespace netpark::cli
