#include "gateway/socket_memory.hpp"

namespace netpark::gateway {

// These systems keep no count for TCP alone.
std::optional<SocketMemory> socket_memory() { return std::nullopt; }

}  // namespace netpark::gateway
