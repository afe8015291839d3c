#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>

#include <netpark/base/buffer_pool.hpp>
#include <netpark/base/detail/intrusive_list.hpp>

namespace netpark::detail::pool {

/// The blocks that are too large for a slab. They come from `operator new`, and idle ones are kept
/// for a while: the C library would give them back at once, and a page fault costs ten times what
/// filling the page does.
class LargeBlocks {
 public:
  /// Frees the idle ones, the oldest first, until they are within `cap`.
  void set_cap(std::size_t cap) noexcept;

  /// Throws `std::bad_alloc`.
  void* take(std::size_t size);
  void give_back(void* memory, std::size_t size) noexcept;

  [[nodiscard]] std::size_t idle_bytes() const noexcept {
    return idle_bytes_.load(std::memory_order_relaxed);
  }
  /// Frees those that have been idle since the last call.
  void trim() noexcept;

 private:
  /// Lies at the start of its block.
  struct Idle : ListNode<Idle> {
    std::size_t size = 0;
    bool stale = false;  // Idle at the last `trim`, and ever since.
  };

  void remove_locked(Idle& block) noexcept;
  /// Frees the oldest for as long as `is_surplus(oldest)`, which is asked under the lock.
  template <class IsSurplus>
  void free_while(IsSurplus is_surplus) noexcept;

  std::mutex mutex_;  // Guards all that follows, but any thread may read `idle_bytes_`.
  std::size_t cap_ = BufferPoolOptions().cap;
  List<Idle> idle_;  // The most recently used first.
  std::atomic<std::size_t> idle_bytes_{0};
};

}  // namespace netpark::detail::pool
