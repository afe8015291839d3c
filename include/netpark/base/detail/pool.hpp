#pragma once

// The allocator behind frames, tasks, connections and buffers. This header has only the path that
// hits the calling thread's cache; src/base/pool.cpp describes the rest.

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

namespace netpark::detail::pool {

/// Sizes go up in steps of 16 bytes to 512, and then in four steps to each doubling.
inline constexpr std::size_t alignment = 16;
inline constexpr std::size_t linear_classes = 32;
inline constexpr std::size_t largest_linear_size = linear_classes * alignment;

constexpr std::size_t class_of(std::size_t size) noexcept {
  const std::size_t last = size - 1;
  if (last < largest_linear_size) return last / alignment;
  const auto doublings = static_cast<std::size_t>(std::bit_width(last / largest_linear_size)) - 1;
  const std::size_t step = (largest_linear_size / 4) << doublings;
  return linear_classes + (doublings * 4) + (last / step % 4);
}

constexpr std::size_t size_of(std::size_t size_class) noexcept {
  if (size_class < linear_classes) return (size_class + 1) * alignment;
  const std::size_t steps = size_class - linear_classes;
  return ((largest_linear_size / 4) << (steps / 4)) * (5 + (steps % 4));
}

/// Anything larger comes from `operator new`.
inline constexpr std::size_t largest_object = std::size_t{8} * 1024;
inline constexpr std::size_t largest_buffer = std::size_t{320} * 1024;
inline constexpr std::size_t object_classes = class_of(largest_object) + 1;
inline constexpr std::size_t buffer_classes = class_of(largest_buffer) + 1;

struct FreeBlock {
  FreeBlock* next;
};

/// One thread's free blocks of one size.
struct Bin {
  FreeBlock* head = nullptr;
  std::atomic<std::uint32_t> count{0};  // Atomic only so that statistics can read it.
  std::uint32_t limit = 0;

  void* pop() noexcept {
    FreeBlock* block = head;
    if (block == nullptr) return nullptr;
    head = block->next;
    count.store(count.load(std::memory_order_relaxed) - 1, std::memory_order_relaxed);
    return block;
  }

  bool push(void* memory) noexcept {
    const std::uint32_t held = count.load(std::memory_order_relaxed);
    if (held >= limit) return false;
    auto* block = static_cast<FreeBlock*>(memory);
    block->next = std::exchange(head, block);
    count.store(held + 1, std::memory_order_relaxed);
    return true;
  }
};

/// The bins for objects, followed by those for buffers.
using Bins = std::array<Bin, object_classes + buffer_classes>;

/// Never null: a thread without a cache sees bins that are both empty and full.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Bins* thread_bins;

void* allocate_uncached(std::size_t bin);
void deallocate_uncached(void* memory, std::size_t bin) noexcept;

inline void* allocate_from(std::size_t bin) {
  void* memory = (*thread_bins)[bin].pop();
  return memory != nullptr ? memory : allocate_uncached(bin);
}

inline void deallocate_to(std::size_t bin, void* memory) noexcept {
  if (!(*thread_bins)[bin].push(memory)) deallocate_uncached(memory, bin);
}

/// A base class whose objects come from the pool. Any thread may delete them.
struct Allocated {
  // NOLINTNEXTLINE(misc-new-delete-overloads): the sized form below is its partner.
  static void* operator new(std::size_t size) {
    return size <= largest_object ? allocate_from(class_of(size)) : ::operator new(size);
  }
  static void operator delete(void* memory, std::size_t size) noexcept {
    size <= largest_object ? deallocate_to(class_of(size), memory) : ::operator delete(memory);
  }
  static void* operator new(std::size_t size, std::align_val_t strict) {
    return ::operator new(size, strict);
  }
  static void operator delete(void* memory, std::align_val_t strict) noexcept {
    ::operator delete(memory, strict);
  }
};

}  // namespace netpark::detail::pool
