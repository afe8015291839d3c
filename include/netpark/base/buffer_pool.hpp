#pragma once

#include <cstddef>

namespace netpark {

/// Settings of the process's one buffer pool, in bytes.
struct BufferPoolOptions {
  /// The most idle memory that the pool keeps in buffers under 320 KiB, and again in larger ones.
  /// Past it, memory goes back to the system at once; below it, after a second or two without use.
  std::size_t cap = std::size_t{64} << 20;
  /// Memory that is taken from the system now, for the smaller buffers, and never given back.
  std::size_t reserve = 0;
};

struct BufferPoolStats {
  std::size_t buffers_in_use = 0;
  std::size_t bytes_in_use = 0;
  /// All that the pool holds from the system, in use or not.
  std::size_t bytes_held = 0;
};

/// May be called at any time. Throws `std::bad_alloc` if the reserve cannot be had.
void configure_buffer_pool(const BufferPoolOptions& options);

/// Exact when no other thread is using the pool. Buffers of 320 KiB or more count only while they
/// are idle.
[[nodiscard]] BufferPoolStats buffer_pool_stats();

}  // namespace netpark
