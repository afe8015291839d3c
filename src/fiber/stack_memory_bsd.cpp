#include <sys/mman.h>

#include <new>

#include "fiber/stack_memory.hpp"

namespace netpark::detail::stack_memory {
namespace {

// Not `MAP_STACK`, which on FreeBSD makes one stack that grows.
void* map(void* place, std::size_t size, int flags) noexcept {
  return ::mmap(place, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | flags, -1, 0);
}

}  // namespace

Pages reserve(std::size_t size) {
  void* pages = map(nullptr, size, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return {static_cast<std::byte*>(pages), size};
}

// `madvise` would leave the pages resident until memory is short.
void discard(Pages pages) noexcept { map(pages.data(), pages.size(), MAP_FIXED); }

bool mark_as_guard(Pages /*pages*/) noexcept { return false; }

}  // namespace netpark::detail::stack_memory
