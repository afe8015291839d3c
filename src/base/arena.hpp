#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <mutex>

#include <netpark/base/buffer_pool.hpp>
#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/base/detail/pool.hpp>

namespace netpark::detail::pool {

/// The shared half of the pool: slabs of one size, each cut into blocks of one class. A slab is
/// aligned to its size, so a block finds it by masking and needs no header. An empty slab can serve
/// any class, and is the unit in which memory goes back to the system.
class Arena {
 public:
  explicit Arena(std::size_t slab_size) noexcept : slab_size_(slab_size) {}

  void configure(const BufferPoolOptions& options);

  /// Moves between one and `count` blocks into `bin`, which has room for them.
  void fill(Bin& bin, std::size_t size_class, std::size_t count);
  /// Takes `count` blocks back from `bin`, which has that many.
  void drain(Bin& bin, std::size_t size_class, std::size_t count) noexcept;

  /// Whether there is enough idle memory to be worth a `trim`.
  [[nodiscard]] bool has_surplus() const noexcept {
    return has_surplus_.load(std::memory_order_relaxed);
  }
  /// Gives back the slabs that have been empty since the last call.
  void trim() noexcept;

  /// Blocks that sit in a thread's cache count as in use.
  [[nodiscard]] BufferPoolStats stats() const;

 private:
  struct Slab;

  Slab& map_slab();
  Slab& slab_with_room(std::size_t size_class);
  void touch(Slab& slab, std::size_t extent) noexcept;
  void retire(Slab& slab) noexcept;
  void release_idle(std::size_t keep, bool only_stale) noexcept;

  const std::size_t slab_size_;
  std::atomic<bool> has_surplus_{false};

  mutable std::mutex mutex_;  // Guards all that follows, and the slabs.
  BufferPoolOptions options_;
  BufferPoolStats stats_;
  std::array<List<Slab>, buffer_classes> partial_;
  List<Slab> idle_;  // The most recently used first.
  std::size_t idle_bytes_ = 0;
};

}  // namespace netpark::detail::pool
