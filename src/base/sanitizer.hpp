#pragma once

#include <cstddef>

#if defined(__SANITIZE_ADDRESS__)
#define NETPARK_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define NETPARK_ADDRESS_SANITIZER 1
#endif
#endif

#ifdef NETPARK_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace netpark::detail {

// `poison` makes AddressSanitizer report any use of pooled memory until `unpoison`.
#ifdef NETPARK_ADDRESS_SANITIZER
inline constexpr bool address_sanitizer = true;
inline void poison(void* memory, std::size_t size) { __asan_poison_memory_region(memory, size); }
inline void unpoison(void* memory, std::size_t size) {
  __asan_unpoison_memory_region(memory, size);
}
#else
inline constexpr bool address_sanitizer = false;
inline void poison(void* /*memory*/, std::size_t /*size*/) {}
inline void unpoison(void* /*memory*/, std::size_t /*size*/) {}
#endif

}  // namespace netpark::detail
