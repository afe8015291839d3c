#include <sys/mman.h>

#include <new>

#include "fiber/stack_memory.hpp"

namespace netpark::detail::stack_memory {
namespace {

/// MADV_GUARD_INSTALL, from Linux 6.13, which older headers lack.
constexpr int install_guard = 102;

}  // namespace

Pages reserve(std::size_t size) {
  void* pages = ::mmap(nullptr, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  // One huge page would make many whole stacks resident. MAP_STACK says so only from Linux 6.7.
  ::madvise(pages, size, MADV_NOHUGEPAGE);
  return {static_cast<std::byte*>(pages), size};
}

void discard(Pages pages) noexcept { ::madvise(pages.data(), pages.size(), MADV_DONTNEED); }

bool mark_as_guard(Pages pages) noexcept {
  return ::madvise(pages.data(), pages.size(), install_guard) == 0;
}

}  // namespace netpark::detail::stack_memory
