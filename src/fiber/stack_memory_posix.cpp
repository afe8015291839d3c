#include <sys/mman.h>
#include <unistd.h>

#include "fiber/stack_memory.hpp"

namespace netpark::detail::stack_memory {

std::size_t page_size() noexcept { return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)); }

void release(Pages pages) noexcept {
  // Splitting a mapping fails at the limit on their number. The memory can still go back.
  if (::munmap(pages.data(), pages.size()) != 0) discard(pages);
}

bool protect_as_guard(Pages pages) noexcept {
  return ::mprotect(pages.data(), pages.size(), PROT_NONE) == 0;
}

}  // namespace netpark::detail::stack_memory
