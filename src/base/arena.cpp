#include "base/arena.hpp"

#include <algorithm>
#include <cstring>

#include "base/os.hpp"
#include "base/sanitizer.hpp"

namespace netpark::detail::pool {
namespace {

/// Less idle memory than this is not worth waking an idle process for.
constexpr std::size_t negligible_bytes = std::size_t{1} << 20;

}  // namespace

struct alignas(64) Arena::Slab : ListNode<Slab> {
  FreeBlock* free = nullptr;
  std::size_t blocks_out = 0;
  std::size_t carved = sizeof(Slab);  // Blocks are cut on demand, so unused pages stay untouched.
  std::size_t touched = 0;            // The most that `carved` has ever been.
  bool stale = false;                 // Idle at the last `trim`, and ever since.
};

void Arena::configure(const BufferPoolOptions& options) {
  const std::scoped_lock lock(mutex_);
  options_ = options;
  while (stats_.bytes_held < options.reserve) {
    Slab& slab = map_slab();
    std::memset(static_cast<void*>(&slab + 1), 0, slab_size_ - sizeof(Slab));
    touch(slab, slab_size_);
    idle_.push_front(slab);
    idle_bytes_ += slab.touched;
  }
  release_idle(options_.cap, false);
}

void Arena::fill(Bin& bin, std::size_t size_class, std::size_t count) {
  const std::size_t size = size_of(size_class);
  const std::scoped_lock lock(mutex_);
  Slab& slab = slab_with_room(size_class);
  for (; count > 0 && slab.is_linked(); --count) {
    void* block = slab.free;
    if (block != nullptr) {
      slab.free = slab.free->next;
    } else {
      block = reinterpret_cast<std::byte*>(&slab) + slab.carved;
      slab.carved += size;
    }
    bin.push(block);
    ++slab.blocks_out;
    ++stats_.buffers_in_use;
    stats_.bytes_in_use += size;
    if (slab.free == nullptr && slab.carved + size > slab_size_) partial_[size_class].remove(slab);
  }
  touch(slab, slab.carved);
}

void Arena::drain(Bin& bin, std::size_t size_class, std::size_t count) noexcept {
  const std::scoped_lock lock(mutex_);
  stats_.buffers_in_use -= count;
  stats_.bytes_in_use -= count * size_of(size_class);
  for (; count > 0; --count) {
    auto* block = static_cast<FreeBlock*>(bin.pop());
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(block) & (slab_size_ - 1);
    auto& slab = *reinterpret_cast<Slab*>(reinterpret_cast<std::byte*>(block) - offset);
    block->next = std::exchange(slab.free, block);
    if (!slab.is_linked()) partial_[size_class].push_back(slab);
    if (--slab.blocks_out == 0) {
      partial_[size_class].remove(slab);
      retire(slab);
    }
  }
}

void Arena::trim() noexcept {
  const std::scoped_lock lock(mutex_);
  release_idle(0, true);
  for (Slab* slab = idle_.front(); slab != nullptr; slab = idle_.after(*slab)) slab->stale = true;
}

BufferPoolStats Arena::stats() const {
  const std::scoped_lock lock(mutex_);
  return stats_;
}

Arena::Slab& Arena::map_slab() { return *new (os::map_aligned_pages(slab_size_)) Slab; }

Arena::Slab& Arena::slab_with_room(std::size_t size_class) {
  List<Slab>& partial = partial_[size_class];
  if (partial.empty()) {
    Slab& slab = idle_.empty() ? map_slab() : *idle_.pop_front();
    idle_bytes_ -= slab.touched;
    partial.push_back(slab);
  }
  return *partial.front();
}

void Arena::touch(Slab& slab, std::size_t extent) noexcept {
  if (extent > slab.touched) stats_.bytes_held += extent - std::exchange(slab.touched, extent);
}

void Arena::retire(Slab& slab) noexcept {
  unpoison(&slab, slab_size_);
  slab.free = nullptr;
  slab.carved = sizeof(Slab);
  slab.stale = false;
  idle_.push_front(slab);
  idle_bytes_ += slab.touched;
  release_idle(options_.cap, false);
}

void Arena::release_idle(std::size_t keep, bool only_stale) noexcept {
  const auto is_spare = [this](const Slab* slab) {
    return slab != nullptr && stats_.bytes_held - slab->touched >= options_.reserve;
  };
  while (idle_bytes_ > keep && is_spare(idle_.back()) && (!only_stale || idle_.back()->stale)) {
    Slab& slab = *idle_.back();
    idle_.remove(slab);
    idle_bytes_ -= slab.touched;
    stats_.bytes_held -= slab.touched;
    os::unmap_pages(&slab, slab_size_);
  }
  has_surplus_.store(idle_bytes_ > negligible_bytes && is_spare(idle_.back()),
                     std::memory_order_relaxed);
}

}  // namespace netpark::detail::pool
