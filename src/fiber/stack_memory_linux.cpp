#include <sys/mman.h>
#include <unistd.h>

#include <new>

#include "fiber/stack_memory.hpp"

namespace netpark::detail::stack_memory {
namespace {

/// MADV_GUARD_INSTALL, from Linux 6.13, which older headers lack.
constexpr int install_guard = 102;

}  // namespace

std::size_t page_size() noexcept { return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)); }

Pages reserve(std::size_t size) {
  void* pages = ::mmap(nullptr, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  // One huge page would make many whole stacks resident. MAP_STACK says so only from Linux 6.7.
  ::madvise(pages, size, MADV_NOHUGEPAGE);
  return {static_cast<std::byte*>(pages), size};
}

void release(Pages pages) noexcept {
  // Splitting a mapping fails at the limit on their number. The memory can still go back.
  if (::munmap(pages.data(), pages.size()) != 0) discard(pages);
}

void discard(Pages pages) noexcept { ::madvise(pages.data(), pages.size(), MADV_DONTNEED); }

bool mark_as_guard(Pages pages) noexcept {
  return ::madvise(pages.data(), pages.size(), install_guard) == 0;
}

bool protect_as_guard(Pages pages) noexcept {
  return ::mprotect(pages.data(), pages.size(), PROT_NONE) == 0;
}

}  // namespace netpark::detail::stack_memory
