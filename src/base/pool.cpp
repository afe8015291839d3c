// The pool has two levels. Each thread keeps a bounded list of free blocks for each size, and uses
// it without synchronisation. Lists are filled from, and overflow into, two shared arenas: one for
// objects and one for buffers, so that short-lived buffers never pin a long-lived object's slab.
// Buffers that are too large for a slab have one shared list, and no thread's cache.
//
// Under AddressSanitizer objects come straight from malloc, which quarantines them and finds leaks.

#include "base/pool.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include <netpark/base/buffer_pool.hpp>
#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/base/detail/pool.hpp>

#include "base/arena.hpp"
#include "base/immortal.hpp"
#include "base/large_blocks.hpp"
#include "base/rate_limit.hpp"
#include "base/sanitizer.hpp"

namespace netpark::detail::pool {
namespace {

constexpr std::size_t bytes_per_bin = std::size_t{512} * 1024;
constexpr std::size_t most_blocks_per_bin = 4096;
/// The last block of a thread's first fill is the one that it uses most. With whole pages here,
/// that would lie across two, where a store is several times slower.
constexpr std::size_t bytes_per_fill = std::size_t{6} * 1024;
constexpr std::size_t fewest_blocks_per_fill = 4;

struct ThreadCache;

struct Shared {
  Arena objects{std::size_t{64} * 1024};
  Arena buffers{std::size_t{1024} * 1024};
  LargeBlocks large;
  RateLimit trims{trim_period - std::chrono::milliseconds(100)};

  std::mutex caches_mutex;
  List<ThreadCache> caches;
};

Shared& shared() { return immortal<Shared>(); }

bool holds_objects(std::size_t bin) { return bin < object_classes; }
Arena& arena_of(std::size_t bin) {
  return holds_objects(bin) ? shared().objects : shared().buffers;
}
std::size_t class_in(std::size_t bin) { return holds_objects(bin) ? bin : bin - object_classes; }
bool uses_malloc(std::size_t bin) { return address_sanitizer && holds_objects(bin); }

struct ThreadCache : ListNode<ThreadCache> {
  ThreadCache() {
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      const std::size_t fitting = bytes_per_bin / size_of(class_in(bin));
      const auto limit = std::clamp<std::size_t>(fitting, 2, most_blocks_per_bin);
      bins[bin].limit = uses_malloc(bin) ? 0 : static_cast<std::uint32_t>(limit);
    }
    const std::scoped_lock lock(shared().caches_mutex);
    shared().caches.push_back(*this);
  }

  ~ThreadCache() {
    const std::scoped_lock lock(shared().caches_mutex);
    shared().caches.remove(*this);
    flush();
  }

  void flush() noexcept {
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      const std::size_t count = bins[bin].count.load(std::memory_order_relaxed);
      if (count != 0) arena_of(bin).drain(bins[bin], class_in(bin), count);
    }
    overflowed = false;
  }

  Bins bins;
  bool overflowed = false;
};

constinit Bins no_bins;
constinit thread_local ThreadCache* thread_cache = nullptr;
constinit thread_local bool thread_is_exiting = false;

struct CacheOwner {
  CacheOwner() noexcept {
    thread_cache = new (std::nothrow) ThreadCache;
    if (thread_cache != nullptr) thread_bins = &thread_cache->bins;
  }
  ~CacheOwner() {
    thread_is_exiting = true;
    thread_bins = &no_bins;
    delete std::exchange(thread_cache, nullptr);
  }
};

/// Null once the thread's destructors have begun to run.
ThreadCache* open_cache() noexcept {
  if (!thread_is_exiting) thread_local const CacheOwner owner;
  return thread_cache;
}

}  // namespace

constinit thread_local Bins* thread_bins = &no_bins;

void* allocate_uncached(std::size_t bin) {
  const std::size_t size = size_of(class_in(bin));
  if (uses_malloc(bin)) {
    void* memory = std::malloc(size);
    return memory != nullptr ? memory : throw std::bad_alloc();
  }
  Bin single{.limit = 1};
  ThreadCache* cache = open_cache();
  Bin& target = cache != nullptr ? cache->bins[bin] : single;
  const auto count =
      std::min<std::size_t>(std::max(bytes_per_fill / size, fewest_blocks_per_fill), target.limit);
  arena_of(bin).fill(target, class_in(bin), count);
  return target.pop();
}

void deallocate_uncached(void* memory, std::size_t bin) noexcept {
  if (uses_malloc(bin)) {
    std::free(memory);
    return;
  }
  ThreadCache* cache = open_cache();
  if (cache == nullptr) {
    Bin single{.limit = 1};
    single.push(memory);
    arena_of(bin).drain(single, class_in(bin), 1);
    return;
  }
  Bin& target = cache->bins[bin];
  if (target.push(memory)) return;
  cache->overflowed = true;
  arena_of(bin).drain(target, class_in(bin), (target.limit + 3) / 4);
  target.push(memory);
}

void* allocate_large(std::size_t size) { return shared().large.take(size); }

void deallocate_large(void* memory, std::size_t size) noexcept {
  shared().large.give_back(memory, size);
}

bool wants_trim() noexcept {
  return (thread_cache != nullptr && thread_cache->overflowed) || shared().objects.has_surplus() ||
         shared().buffers.has_surplus() || shared().large.idle_bytes() != 0;
}

void trim() noexcept {
  if (thread_cache != nullptr) thread_cache->flush();
  if (!shared().trims.allow()) return;
  shared().objects.trim();
  shared().buffers.trim();
  shared().large.trim();
}

std::size_t object_bytes_held() { return shared().objects.stats().bytes_held; }

}  // namespace netpark::detail::pool

namespace netpark {

void configure_buffer_pool(const BufferPoolOptions& options) {
  detail::pool::shared().large.set_cap(options.cap);
  detail::pool::shared().buffers.configure(options);
}

BufferPoolStats buffer_pool_stats() {
  namespace pool = detail::pool;
  const std::scoped_lock lock(pool::shared().caches_mutex);
  BufferPoolStats stats = pool::shared().buffers.stats();
  stats.bytes_held += pool::shared().large.idle_bytes();
  const auto& caches = pool::shared().caches;
  for (const auto* cache = caches.front(); cache != nullptr; cache = caches.after(*cache)) {
    for (std::size_t size_class = 0; size_class < pool::buffer_classes; ++size_class) {
      const std::size_t cached =
          cache->bins[pool::object_classes + size_class].count.load(std::memory_order_relaxed);
      // Other threads move blocks while these are counted.
      stats.buffers_in_use -= std::min(stats.buffers_in_use, cached);
      stats.bytes_in_use -= std::min(stats.bytes_in_use, cached * pool::size_of(size_class));
    }
  }
  return stats;
}

}  // namespace netpark
