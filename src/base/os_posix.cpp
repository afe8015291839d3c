#include <net/if.h>
#include <sys/mman.h>

#include <new>

#include "base/os.hpp"

namespace netpark::detail::os {
namespace {

std::byte* map_pages(std::size_t size) {
  void* pages = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(pages);
}

std::size_t misalignment(const void* pages, std::size_t size) {
  return reinterpret_cast<std::uintptr_t>(pages) % size;
}

}  // namespace

void* map_aligned_pages(std::size_t size) {
  // The kernel places a mapping next to the last one, so after the first they come aligned.
  std::byte* pages = map_pages(size);
  if (misalignment(pages, size) == 0) return pages;
  unmap_pages(pages, size);

  pages = map_pages(2 * size);
  const std::size_t excess_above = misalignment(pages, size);
  std::byte* aligned = pages + size - excess_above;
  unmap_pages(pages, size - excess_above);
  if (excess_above != 0) unmap_pages(aligned + size, excess_above);
  return aligned;
}

void unmap_pages(void* pages, std::size_t size) noexcept {
  // Splitting a mapping fails at the limit on their number. The memory can still go back.
  if (::munmap(pages, size) != 0) ::madvise(pages, size, MADV_DONTNEED);
}

std::uint32_t interface_index(const std::string& name) { return ::if_nametoindex(name.c_str()); }

std::string describe(std::error_code cause) { return cause.message(); }

}  // namespace netpark::detail::os
