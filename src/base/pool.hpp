#pragma once

#include <chrono>
#include <cstddef>

namespace netpark::detail::pool {

/// How long idle memory stays before it goes back to the system: between one and two of these.
inline constexpr std::chrono::seconds trim_period{1};

/// For a buffer's block of more than `largest_buffer`. Throws `std::bad_alloc`.
void* allocate_large(std::size_t size);
void deallocate_large(void* memory, std::size_t size) noexcept;

/// Whether a burst has left memory behind, in this thread's cache or in the shared arenas.
bool wants_trim() noexcept;

/// Empties this thread's cache, and gives back what has been idle for a `trim_period`.
void trim() noexcept;

/// What the pool holds from the system for frames, tasks and connections.
std::size_t object_bytes_held();

}  // namespace netpark::detail::pool
