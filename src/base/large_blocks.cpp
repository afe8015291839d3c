#include "base/large_blocks.hpp"

#include <new>

#include <netpark/base/detail/pool.hpp>

#include "base/sanitizer.hpp"

namespace netpark::detail::pool {
namespace {

/// So that a block can serve another size that is near its own. The excess is only addresses, until
/// such a one uses it.
std::size_t rounded(std::size_t size) noexcept { return size_of(class_of(size)); }

}  // namespace

void LargeBlocks::remove_locked(Idle& block) noexcept {
  idle_.remove(block);
  idle_bytes_.fetch_sub(block.size, std::memory_order_relaxed);
}

template <class IsSurplus>
void LargeBlocks::free_while(IsSurplus is_surplus) noexcept {
  for (;;) {
    std::unique_lock lock(mutex_);
    Idle* oldest = idle_.back();
    if (oldest == nullptr || !is_surplus(*oldest)) return;
    remove_locked(*oldest);
    lock.unlock();  // Unmapping is slow.
    ::operator delete(oldest);
  }
}

void LargeBlocks::set_cap(std::size_t cap) noexcept {
  {
    const std::scoped_lock lock(mutex_);
    cap_ = cap;
  }
  free_while([this](const Idle& /*oldest*/) { return idle_bytes() > cap_; });
}

void* LargeBlocks::take(std::size_t size) {
  const std::size_t wanted = rounded(size);
  std::unique_lock lock(mutex_);
  Idle* block = idle_.front();
  while (block != nullptr && block->size != wanted) block = idle_.after(*block);
  if (block != nullptr) remove_locked(*block);
  lock.unlock();

  void* memory = block != nullptr ? block : ::operator new(wanted);
  poison(memory, wanted);
  unpoison(memory, size);
  return memory;
}

void LargeBlocks::give_back(void* memory, std::size_t size) noexcept {
  std::unique_lock lock(mutex_);
  if (rounded(size) > cap_) {  // It would push all the others out, and then itself.
    lock.unlock();
    return ::operator delete(memory);
  }
  Idle& block = *new (memory) Idle{{}, rounded(size)};
  poison(&block + 1, block.size - sizeof(Idle));
  idle_.push_front(block);
  idle_bytes_.fetch_add(block.size, std::memory_order_relaxed);
  lock.unlock();
  free_while([this](const Idle& /*oldest*/) { return idle_bytes() > cap_; });
}

void LargeBlocks::trim() noexcept {
  free_while([](const Idle& oldest) { return oldest.stale; });
  const std::scoped_lock lock(mutex_);
  for (Idle* block = idle_.front(); block != nullptr; block = idle_.after(*block))
    block->stale = true;
}

}  // namespace netpark::detail::pool
