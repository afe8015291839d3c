#pragma once

#include <cstdint>
#include <optional>

namespace netpark::gateway {

/// The bytes in the buffers of all the machine's TCP sockets.
struct SocketMemory {
  std::uint64_t used = 0;
  std::uint64_t pressure = 0;  // From here on, the kernel holds every socket back.
};

/// No value where the system does not tell.
[[nodiscard]] std::optional<SocketMemory> socket_memory();

}  // namespace netpark::gateway
