#include <netpark/base/buffer.hpp>

#include <stdexcept>

#include <netpark/base/detail/pool.hpp>

#include "base/copy.hpp"
#include "base/pool.hpp"
#include "base/sanitizer.hpp"
#include "base/small_buffer.hpp"

namespace netpark {
namespace {

namespace pool = detail::pool;

constexpr std::size_t size_limit = std::size_t{1} << 31;

}  // namespace

Buffer::Buffer(std::size_t size) {
  if (size != 0) detail::SmallBuffer::fill(*this, size);
}

[[gnu::noinline]] void Buffer::allocate(std::size_t size) {
  if (size >= size_limit) throw std::length_error("netpark::Buffer must be smaller than 2 GiB");
  std::size_t block_size = sizeof(Block) + size;
  void* memory = nullptr;
  if (block_size <= pool::largest_buffer) {
    const std::size_t size_class = pool::class_of(block_size);
    block_size = pool::size_of(size_class);
    memory = pool::allocate_from(pool::object_classes + size_class);
    detail::unpoison(memory, block_size);
  } else {
    memory = pool::allocate_large(block_size);
  }
  block_ = new (memory) Block{1, static_cast<std::uint32_t>(block_size)};
  size_ = static_cast<std::uint32_t>(size);
}

Buffer Buffer::copy_of(Bytes bytes) {
  Buffer buffer;
  if (bytes.size() != 0)
    detail::copy_bytes(detail::SmallBuffer::fill(buffer, bytes.size()), bytes.data(), bytes.size());
  return buffer;
}

void Buffer::shrink_to(std::size_t count) {
  size_ = static_cast<std::uint32_t>(count);
  if (block_ != nullptr && sizeof(Block) + count < block_->size / 2) *this = copy_of(*this);
}

// Loading the count acquires what the other owners released when they let go: their last use of the
// bytes.
void Buffer::release() noexcept {
  const std::size_t block_size = block_->size;
  if (block_size > pool::largest_linear_size ||
      block_->owners.load(std::memory_order_acquire) != 1) {
    return release_slowly();
  }
  detail::poison(block_ + 1, block_size - sizeof(Block));
  pool::deallocate_to(pool::object_classes + (block_size / pool::alignment) - 1, block_);
}

[[gnu::noinline]] void Buffer::release_slowly() noexcept {
  if (block_->owners.load(std::memory_order_acquire) != 1 &&
      block_->owners.fetch_sub(1, std::memory_order_acq_rel) != 1) {
    return;
  }
  const std::size_t block_size = block_->size;
  if (block_size > pool::largest_buffer) return pool::deallocate_large(block_, block_size);
  detail::poison(block_ + 1, block_size - sizeof(Block));
  pool::deallocate_to(pool::object_classes + pool::class_of(block_size), block_);
}

}  // namespace netpark
