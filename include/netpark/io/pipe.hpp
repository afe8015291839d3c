#pragma once

#include <utility>

#include <netpark/io/conn.hpp>

namespace netpark {

/// The two ends of a connection in memory. Each direction holds 64 KiB before a write waits.
[[nodiscard]] std::pair<Conn, Conn> pipe();

}  // namespace netpark
